// Under steady traffic through a proxy, a second instance takes over and the first is stopped.
#include "drill/server_driver.hpp"
#include "text/error.hpp"

namespace stopdrill::drills {
namespace {

/// A retiring nginx worker still forwards what it has accepted, so the old instance is out only once that has
/// reached it and been read.
void await_last_request(ServerDriver& server) {
  Lifetime& life = server.life;
  server.proxy()->await_switch();
  life.pause("the proxy to switch", threshold::settling);
  Sockets* sockets = life.instance().sockets();
  const auto is_through = [&] {
    if (!server.proxy()->is_idle()) return false;
    if (!sockets) return true;
    sockets->refresh();
    return std::ranges::all_of(sockets->connections(server.listener().address), &Socket::consumed);
  };
  life.await("the proxy to switch", threshold::brief_step, is_through, threshold::slow_look);
}

void steps(ServerDriver& server) {
  Lifetime& life = server.life;
  const Scenario& scenario = life.scenario;
  server.start(ProxyUse::always);
  if (life.instance().shares_network() && !server.listener().ignores_port &&
      !life.environment().owns(server.listener().bound))
    throw cannot_run(
        "rollout runs two instances at once, so each needs an address of its own: leave out --port, and let "
        "the target read PORT or {port}");

  const auto environment = life.dependencies().new_environment();
  environment->run_before(scenario.start_timeout);
  const auto successor = environment->start(true);
  life.recorder.note(EventKind::replaced);
  const Address address = find_listener(life, *environment, *successor).address;
  await_readiness(life, *successor, *server.open_direct(address));

  // A route too quick to hold still shows what a lag does to new requests.
  server.stage({{HoldKind::none, HoldKind::body}, scenario.concurrency});
  bool deploying = true;
  server.keep_sending({}, [&] { return deploying; });

  const Duration lag = scenario.routing_lag().value_or(0s);
  bool taken_out = false;
  Timer take_out(life.loop, [&] {
    server.proxy()->switch_to(address, [&] {
      taken_out = true;
      life.recorder.note(EventKind::switched);
    });
  });
  take_out.set(lag);
  if (lag == 0s) await_last_request(server);
  server.run_hook([] { return false; });
  server.signal();
  server.await_exit();
  life.loop.within(lag, [&] { return taken_out; });
  server.proxy()->await_switch();
  deploying = false;
  server.await_answers();
  life.check_alive(*successor);
}

bool missed_slow_requests(const EndedDrill& ended, const Situation& /*situation*/) {
  return (ended.unproved || !ended.history.setup_failure.empty()) && has_slow_route(ended.history);
}

}  // namespace

extern const Drill rollout{
    .name = DrillName::rollout,
    .traits = {.keeps_serving = true, .spans_hook = true},
    .needs_proxy = true,
    .part_of_all = false,
    .deserves_retry = missed_slow_requests,
    .on_server = steps,
};

}  // namespace stopdrill::drills
