// Freezes the target, completes a request on a connection that it has accepted, signals, and lets it run
// again.
#include "drill/server_driver.hpp"
#include "os/processes.hpp"

namespace stopdrill::drills {
namespace {

bool is_frozen(int pid) {
  return !is_busy(pid) && std::string_view("TZ").find(status_of(pid).state) != std::string_view::npos;
}

void steps(ServerDriver& server) {
  Lifetime& life = server.life;
  server.start(ProxyUse::never, /*keep_probe=*/true);
  Instance& instance = life.instance();
  if (!life.succeeded(instance.pids().empty() ? Failure("its processes are out of our reach") : std::nullopt))
    return;
  server.run_hook();
  if (!life.succeeded(server.is_stopping() ? Failure("its pre-stop hook stops it") : std::nullopt)) return;
  // Half a head keeps a connection open on any HTTP/1.1 server; HTTP/2 has the readiness check's.
  const bool by_head = server.front().can_hold(HoldKind::head);
  if (by_head) server.direct().close_idle();
  if (by_head && !life.succeeded(server.stage({{HoldKind::head}}))) return;

  instance.signal(Signal::stop, Reach::tree);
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
  server.direct().close_idle();
  server.await_end();
}

/// When it runs again, one thread may answer before another takes the signal that kills them both.
bool answered_by_chance(const EndedDrill& ended, const Situation& situation) {
  const History& history = ended.history;
  return !situation.decisive && history.exit && history.exit->signal == history.signal &&
         std::ranges::count(history.requests, Outcome::completed, &Work::ending) > 0;
}

}  // namespace

extern const Drill frozen{
    .name = DrillName::frozen,
    .suits =
        [](const Situation& situation) { return responses_end(situation) && situation.offers.processes; },
    .fallback_rank = 4,
    .may_help = [](const Situation& situation) { return !situation.decisive; },
    .deserves_retry = answered_by_chance,
    .tests_handlers = false,
    .on_server = steps,
};

}  // namespace stopdrill::drills
