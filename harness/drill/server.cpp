// Bringing a server up; server_traffic.cpp has its requests.
#include "drill/server.hpp"

#include "history/thresholds.hpp"
#include "os/process_limit.hpp"
#include "os/processes.hpp"
#include "text/error.hpp"

namespace stopdrill {

ServerDriver::ServerDriver(Lifetime& life, Way way)
    : life_(life), tender_(life.loop, [this] { tend(); }), latency_(life.known.latency) {
  const Scenario& scenario = life.scenario;
  History& history = life.recorder.history;
  life.prepare();
  life.start(true);
  Instance& instance = life.instance();
  found_ = find_listener(life, life.place(), instance);
  life.recorder.note(EventKind::listening);
  life.place().set_host(found_.address.host);
  history.listener = found_.address.text();
  history.has_socket_evidence = instance.sockets() != nullptr;
  history.proxied = way == Way::proxied || (way != Way::direct && scenario.via == Via::nginx);

  if (history.proxied) {
    Scenario resolved = scenario;
    for (std::string* path : {&resolved.cert, &resolved.key}) *path = life.place().fill(*path);
    nginx_ = std::make_unique<Nginx>(life.loop, life.brief.guardian, std::move(resolved), found_.address,
                                     way != Way::fresh);
  }
  direct_ = open_direct(found_.address);
  probe_took_ = await_readiness(life, instance, *direct_);
  life.announce_ready(found_.ignores_port);
  if (found_.address.is_unix() && instance.shares_network() && !life.place().owns(found_.address))
    life.remember_socket_file(found_.address.host);
  await_workers();
  life.pause("the target to install its handlers", life.known.pause);
  check_listener();

  if (nginx_) {
    nginx_->await_ready();
    front_ = life.open_client({nginx_->address(), scenario.protocol});
  } else if (scenario.protocol == Protocol::websocket) {
    front_ = life.open_client({found_.address, scenario.protocol, scenario.tls});
  }
  load_ = std::make_unique<Load>(life, front(), found_.address, nginx_.get());
  if (life.order.controls) load_->let_queue_grow();

  life.count_connections = [this] { return direct_->idle_connections(); };
  life.get = [this](const std::string& path, Instant deadline) {
    const auto probe = run_probe(*direct_, {.probe = path}, deadline, life_.instance());
    return probe->work.answered ? "" : "got " + name_of(probe->work.ending);
  };
}

ServerDriver::~ServerDriver() {
  life_.count_connections = nullptr;
  life_.get = nullptr;
  // An interrupted drill leaves no history.
  if (std::uncaught_exceptions() == 0) load_->record();
}

std::unique_ptr<Client> ServerDriver::open_direct(const Address& address) {
  const Protocol protocol = life_.scenario.protocol;
  return life_.open_client(
      {address, protocol == Protocol::websocket ? Protocol::http : protocol, life_.scenario.tls});
}

/// One worker may answer while its siblings are still being forked (100 ms apart in gunicorn), or while their
/// parent has yet to notice that they are up (Sanic). A signal is then missed, which no deploy would provoke.
void ServerDriver::await_workers() {
  auto& tree = life_.recorder.history.tree;
  if (std::ranges::count_if(tree, std::not_fn(&Process::is_wrapper)) < 2) return;
  const auto is_starting = [](int pid) { return age_of(pid) < threshold::worker_age || is_busy(pid); };
  life_.pause("its workers to start", threshold::fork_pause);
  life_.await(
      "its workers to start", threshold::workers_start,
      [&] { return std::ranges::none_of(life_.instance().pids(), is_starting); }, 10ms);
  tree = survey(life_.instance(), life_.order.signal);
}

/// With SO_REUSEPORT a stranger could share the port, and take some of our requests.
void ServerDriver::check_listener() {
  Instance& instance = life_.instance();
  if (!instance.shares_network() || !instance.sockets()) return;
  const auto all = instance.sockets()->listeners();
  const auto ours = instance.listeners();
  for (const Socket& socket : all) {
    const bool same = socket.local == found_.listener || socket.local == found_.address;
    if (same && !socket.local.is_unix() && !std::ranges::count(ours, socket.inode, &Socket::inode))
      throw cannot_run("another process also listens on " + socket.local.text() +
                       ": stop it, or choose another --port");
  }
}

void ServerDriver::warm(int connections) {
  if (life_.scenario.is_endless() || probe_took_ > threshold::slowest_warm_up) return;
  if (front_) direct_->hang_up();
  if (life_.scenario.is_http2()) return;
  RequestOptions ask = readiness_probe(life_.scenario);
  ask.reuse = false;
  std::vector<std::unique_ptr<Exchange>> probes;
  for (int have = front().idle_connections(); have < connections; ++have)
    probes.push_back(front().begin(ask));
  life_.loop.within(threshold::warm_up_wait, [&] { return std::ranges::all_of(probes, &Exchange::done); });
}

bool ServerDriver::listener_closed() {
  Sockets* sockets = life_.instance().sockets();
  if (closed_ || !sockets) return closed_;
  const Address& listener = found_.listener;
  const Time before = life_.recorder.now();
  sockets->refresh();
  // A container's sockets are seen from inside, where its own address is not yet ours.
  closed_ =
      !sockets->listening(listener.is_unix() || !listener.is_wildcard() ? listener : local_address(listener));
  if (!closed_) {
    seen_open_ = before;
    return false;
  }
  const auto& gone = life_.instance().gone();
  if (seen_open_) life_.recorder.note_at(*seen_open_, EventKind::listener_open);
  life_.recorder.note_at(gone ? life_.recorder.at(*gone) : life_.recorder.now(), EventKind::listener_closed);
  return true;
}

/// Watches the listener, and closes what the target has half closed, as a well-behaved client does.
void ServerDriver::tend() {
  const bool just_signalled = signalled_ && Clock::now() - *signalled_ < threshold::quick_looks_for / 2;
  const bool fast = !listener_closed() && just_signalled;
  direct_->idle_connections();
  tender_.set(fast ? threshold::quick_look : threshold::listener_look);
}

void ServerDriver::try_restart() {
  const std::string file = life_.socket_file();
  if (file.empty()) return;
  life_.place().prepare(life_.scenario.start_timeout);
  const auto next = life_.place().start(true);
  try {
    await_readiness(life_, *next, *open_direct(find_listener(life_, life_.place(), *next).address));
  } catch (const OutOfProcesses&) {
    throw;
  } catch (const Error&) {
    life_.site().check();
    life_.recorder.note(EventKind::restart_failed, file);
    return;
  }
  // A kill could leave a lock in the way of the next drill.
  next->signal(life_.order.signal, life_.platform.signal_reach);
  life_.loop.within(life_.scenario.grace_period(), [&] { return next->ending().has_value(); });
}

}  // namespace stopdrill
