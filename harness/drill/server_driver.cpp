#include "drill/server_driver.hpp"

#include "drill/connection_reuse.hpp"

namespace stopdrill {

void ServerDriver::start(ProxyUse proxy_use, bool keep_probe) {
  History& history = life.recorder.history;
  life.prepare();
  life.start(true);
  Instance& instance = life.instance();
  listener_ = find_listener(life, life.environment(), instance);
  const Address& address = listener_.address;
  life.recorder.note(EventKind::listening);
  life.environment().set_host(address.host);
  history.listener = address.text();
  history.has_socket_evidence = instance.sockets() != nullptr;
  history.proxied =
      proxy_use == ProxyUse::always || (proxy_use != ProxyUse::never && scenario.via != Via::direct);
  if (history.proxied) {
    Scenario filled = scenario;
    for (std::string* path : {&filled.cert, &filled.key}) *path = life.environment().fill(*path);
    const bool pools = proxy_use != ProxyUse::without_pool;
    proxy_ = Proxy::start({life.loop, life.context.guardian, std::move(filled), address, pools});
  }

  direct_ = open_direct(address);
  probe_took_ = await_readiness(life, instance, *direct_);
  life.announce_ready(listener_.ignores_port);
  if (address.is_unix() && instance.shares_network() && !life.environment().owns(address))
    life.set_socket_file(address.host);
  await_workers(life);
  life.pause("the target to install its handlers", life.prior.pause);
  check_not_shared(instance, listener_);

  if (proxy_)
    front_ = life.open_client({proxy_->await_ready(), scenario.protocol});
  else if (direct_->route.protocol != scenario.protocol)
    front_ = life.open_client({address, scenario.protocol, scenario.tls});
  watch_ = std::make_unique<ListenerWatch>(life, listener_.bound, *direct_);
  load_ = std::make_unique<Load>(
      front(), ReadProof::Setup{life.recorder, scenario, instance.sockets_at(address), address, proxy()});
  if (!keep_probe) direct_->close_idle();
}

std::unique_ptr<Client> ServerDriver::open_direct(const Address& address) {
  return life.open_client(
      {address, scenario.protocol == Protocol::websocket ? Protocol::http : scenario.protocol, scenario.tls});
}

void ServerDriver::warm(int connections) {
  if (scenario.is_endless() || probe_took_ > threshold::slowest_warm_up) return;
  if (front_) direct_->close_idle();
  if (scenario.is_http2()) return;
  RequestOptions probe = readiness_probe(scenario);
  probe.reuse = false;
  std::vector<std::unique_ptr<Exchange>> probes;
  for (int have = front().idle_connections(); have < connections; ++have)
    probes.push_back(front().begin(probe));
  life.loop.within(threshold::warm_up_wait, [&] { return std::ranges::all_of(probes, &Exchange::done); });
}

void ServerDriver::reuse_a_connection() {
  if (!scenario.is_endless()) reuse_ = std::make_shared<ConnectionReuse>(*this);
}

Failure ServerDriver::stage(Staging staging) {
  // HTTP/2 puts its streams on one connection, unless the drill wants a connection for this request.
  staging.request.reuse |= scenario.is_http2() && !staging.request.keep;
  Failure failure = "this kind of request cannot be held in that way";
  for (const HoldKind kind : staging.holds) {
    auto hold = Hold::of({kind, front(), proxy_ != nullptr, life.dependencies().relays(),
                          life.instance().sockets_at(listener_.address), latency_, life.prior.length});
    if (!hold->applies()) continue;
    const Time began = life.recorder.now();
    failure = put_in_flight(life, *load_, *hold, staging, reuse_ ? reuse_->adopt_next() : nullptr);
    if (!failure) {
      hold_ = std::move(hold);
      staged_ = staging.request;
      staged_.hold = kind;
      life.recorder.note(EventKind::proved);
      break;
    }
    // Nothing held them, so that is how long the route can take under this load.
    if (kind == HoldKind::none) latency_ = std::max(latency_, life.recorder.now() - began);
    // What a stopping target does with these requests is for the history to show.
    if (is_stopping()) break;
    give_up(life, *load_);
  }
  return failure;
}

Failure ServerDriver::stage_for_stop(const Staging& staging) {
  if (!scenario.pre_stop.acts()) {
    run_hook();
    return stage(staging);
  }
  // A hook may itself begin the drain, at any moment, so work stays in flight all through it.
  if (Failure failure = stage(staging)) return failure;
  release_holds();
  if (staging.renewed_in_hook && !scenario.is_endless())
    keep_sending(
        like_staged(), [this] { return !is_stopping(); }, staging.count);
  run_hook();
  load_->stop_arriving();
  if (is_stopping() || scenario.is_endless() || life.supervisor().hook_took() < threshold::settling)
    return std::nullopt;

  // The signal meets new requests, as it does with no hook.
  life.await("the requests of the pre-stop hook", scenario.baseline_timeout(),
             [&] { return load_->open() == 0 || is_stopping(); });
  if (is_stopping()) return std::nullopt;
  load_->held().hold_again();
  Staging again = staging;
  again.holds = {staged_.hold};
  // If the hook has made it refuse them, it gets the signal all the same.
  stage(again);
  return std::nullopt;
}

void ServerDriver::run_hook(const std::function<bool()>& may_skip_wait) {
  const auto get = [this](const std::string& path, Instant deadline) {
    const auto probe = run_probe(*direct_, {.probe = path}, deadline, life.instance());
    return probe->work.answered ? "" : "got " + name_of(probe->work.ending);
  };
  if (scenario.pre_stop.acts()) watch_->watch();
  life.supervisor().run_hook({may_skip_wait, get});
}

void ServerDriver::signal(bool keep_holding) {
  // The listener is open at least until now, unless the hook has closed it.
  watch_->watch();
  life.supervisor().signal();
  load_->let_queue_grow();
  watch_->look_soon();
  if (!keep_holding) release_holds();
}

void ServerDriver::release_holds() {
  const Duration each = scenario.hold_time();
  const Duration first = life.spec.longer ? life.prior.longer_by + each : each;
  load_->release_after(first, each);
  if (hold_) hold_->release(first, each);
}

bool ServerDriver::is_stopping() {
  return life.supervisor().signalled() || (life.recorder.history.event(EventKind::hook_began) &&
                                           (listener_closed() || life.instance().ending()));
}

/// The lag runs from the start of the hook.
Instant ServerDriver::routing_ends() const {
  const auto lag = scenario.routing_lag();
  const Supervisor& supervisor = life.supervisor();
  return lag ? supervisor.signalled().value_or(Clock::now()) + *lag - supervisor.hook_took() : Instant::max();
}

RequestOptions ServerDriver::like_staged() const {
  RequestOptions request = staged_;
  request.reuse = scenario.is_http2();
  return request;
}

void ServerDriver::keep_sending(RequestOptions request, std::function<bool()> routed,
                                std::optional<int> most_open) {
  request.keep = false;
  // A new stream that no shutdown code has seen would hold the target for ever.
  request.close_after_head = scenario.is_endless();
  request.prefixes.clear();
  // The number beyond -c is bounded too, so that a large -c stays within our descriptors.
  const int concurrency = scenario.concurrency;
  const auto usual = static_cast<std::size_t>(
      most_open.value_or(std::min(4 * concurrency, concurrency + threshold::large_load)));
  const std::size_t most = most_open ? usual : usual + threshold::most_holds;
  load_->keep_arriving(std::move(request), {usual, most}, [this, routed = std::move(routed)] {
    if (routed()) return true;
    if (hold_) hold_->stop_catching();
    return false;
  });
}

void ServerDriver::keep_sending() {
  Instance& instance = life.instance();
  // Arrivals after the lag are what makes a route's own latency last longer.
  if (life.spec.longer && staged_.hold == HoldKind::none)
    return keep_sending(like_staged(), [this, until = Clock::now() + life.prior.longer_by] {
      return Clock::now() < until && !listener_closed();
    });
  if (scenario.routing_lag())
    return keep_sending(like_staged(), [&instance, until = routing_ends()] {
      const auto& gone = instance.gone();
      return Clock::now() < (gone ? std::min(until, *gone + threshold::arrivals_after_exit) : until);
    });
  // Streams with no end are work enough.
  if (scenario.is_endless()) return;
  if (!instance.sockets()) failures_while_open_ = load_->failed();
  keep_sending(like_staged(), [this, &instance] { return !listener_closed() && !instance.gone(); });
}

void ServerDriver::await_exit(Supervisor::ExitOptions options) {
  if (!options.count_connections) options.count_connections = [this] { return direct_->idle_connections(); };
  life.await_exit(options);
  watch_->watch();
}

void ServerDriver::await_answers() {
  life.context.waiting("the last answers");
  life.loop.until([&] { return !load_->is_arriving(); });
  life.loop.within(life.instance().gone() ? threshold::last_answers : scenario.baseline_timeout(),
                   [&] { return load_->open() == 0; });
}

void ServerDriver::await_end(Supervisor::ExitOptions options) {
  await_exit(std::move(options));
  // Nothing is left to hold, and a stalled reader sees the end only by reading.
  load_->release_after(0s, 0s);
  await_answers();
  life.check_cleanup();
}

void ServerDriver::record() {
  if (load_) load_->record();
}

void ServerDriver::start_for(HoldKind hold) {
  start(Hold::passes_a_proxy(hold) ? ProxyUse::as_configured : ProxyUse::never);
}

void ServerDriver::signal_under_hold(const std::vector<HoldKind>& holds, Supervisor::ExitOptions options) {
  start_for(holds.front());
  reuse_a_connection();
  if (!life.succeeded(stage_for_stop({holds, scenario.concurrency}))) return;
  signal();
  keep_sending();
  await_end(std::move(options));
}

}  // namespace stopdrill
