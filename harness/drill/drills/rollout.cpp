#include "drill/drills.hpp"
#include "drill/server.hpp"
#include "history/thresholds.hpp"
#include "text/error.hpp"

namespace stopdrill::drills {

namespace {

/// A retiring nginx worker still forwards what it has accepted, so the old instance is out only once that has
/// reached it and been read.
void await_last_request(Lifetime& life, ServerDriver& server) {
  server.nginx().await_switch();
  life.pause("nginx to let go", threshold::settling);
  Sockets* sockets = life.instance().sockets();
  const auto is_through = [&] {
    if (!server.nginx().is_idle()) return false;
    if (!sockets) return true;
    sockets->refresh();
    return std::ranges::all_of(sockets->connections(server.found().address), &Socket::consumed);
  };
  life.await("nginx to let go", threshold::brief_step, is_through, threshold::slow_look);
}

}  // namespace

/// Under steady traffic through nginx, a second instance takes over and the first is stopped.
void rollout(Lifetime& life) {
  const Scenario& scenario = life.scenario;
  ServerDriver server(life, ServerDriver::Way::proxied);
  server.direct().hang_up();
  if (life.instance().shares_network() && !server.found().ignores_port &&
      !life.place().owns(server.found().listener))
    throw cannot_run(
        "rollout runs two instances at once, so each needs an address of its own: leave out --port, and let "
        "the target read PORT or {port}");

  const auto place = life.site().new_place();
  place->prepare(scenario.start_timeout);
  const auto successor = place->start(true);
  life.recorder.note(EventKind::replaced);
  const Address address = find_listener(life, *place, *successor).address;
  await_readiness(life, *successor, *server.open_direct(address));

  // A route too quick to hold still shows what a lag does to new requests.
  server.stage({}, scenario.concurrency, {HoldKind::none, HoldKind::body});
  bool deploying = true;
  server.keep_sending({}, [&] { return deploying; });

  const Duration lag = scenario.routing_lag().value_or(0s);
  bool taken_out = false;
  Timer take_out(life.loop, [&] {
    server.nginx().switch_to(address, [&] {
      taken_out = true;
      life.recorder.note(EventKind::switched);
    });
  });
  take_out.set(lag);
  if (lag == 0s) await_last_request(life, server);
  server.pre_stop([] { return false; });
  server.signal();
  life.await_exit();
  server.listener_closed();
  life.loop.within(lag, [&] { return taken_out; });
  server.nginx().await_switch();
  deploying = false;
  server.await_answers();
  life.check_alive(*successor);
}

}  // namespace stopdrill::drills
