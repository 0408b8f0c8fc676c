#include "drill/drills.hpp"
#include "drill/server.hpp"
#include "history/thresholds.hpp"
#include "os/processes.hpp"

namespace stopdrill::drills {

/// Freezes the target, completes a request on a connection that it has accepted, signals, and thaws.
void frozen(Lifetime& life) {
  ServerDriver server(life, ServerDriver::Way::direct);
  Instance& instance = life.instance();
  if (instance.pids().empty()) {
    life.recorder.history.setup_failure = "its processes are out of our reach";
    return;
  }
  server.pre_stop();
  if (!server.reached(server.is_stopping() ? ServerDriver::Failure("its pre-stop hook stops it")
                                           : std::nullopt))
    return;
  // Half a head keeps a connection open on any HTTP/1.1 server; HTTP/2 has the readiness check's.
  const bool by_head = server.front().can_hold(HoldKind::head);
  if (by_head) server.direct().hang_up();
  if (by_head && !server.reached(server.stage({}, 1, {HoldKind::head}))) return;

  instance.signal(Signal::stop, Reach::tree);
  const auto is_frozen = [](int pid) {
    return !is_busy(pid) && std::string_view("TZ").find(status_of(pid).state) != std::string_view::npos;
  };
  life.await(
      "the target to freeze", threshold::slow_step,
      [&] { return std::ranges::all_of(instance.pids(), is_frozen); }, 1ms);
  life.recorder.note(EventKind::frozen);
  server.load().release_after(0s, 0s);
  if (!by_head) server.load().send({.reuse = true});
  // The loop takes a few turns to write it.
  for (int turn = 0; turn < 5; ++turn) life.loop.pass(1ms);

  server.signal();
  instance.signal(Signal::cont, Reach::tree);
  server.direct().hang_up();
  server.await_exit();
}

}  // namespace stopdrill::drills
