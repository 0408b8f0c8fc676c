#include "drill/drills.hpp"
#include "drill/server.hpp"

namespace stopdrill::drills {

/// Signals with one connection idle and one busy, and hangs up on neither. The idle one is the readiness
/// check's.
void keepalive(Lifetime& life) {
  const auto& chosen = life.scenario.drills;
  Server server(life);
  // Where nothing can be kept busy, idle connections are still worth a test. No body is invented here: one
  // that the route ignores would stay on the connection, and pass for the start of another request.
  const bool busy = !server.stage_for_stop({.keep = true}, 1, {Hold::none, Hold::head});
  if (!life.recorder.history.event(EventKind::hook_began)) server.pre_stop();
  server.signal();
  // Otherwise `handler` sees to this.
  if (busy && !chosen.empty() && !std::ranges::count(chosen, Drill::handler)) server.keep_sending();
  server.await_exit();
}

}  // namespace stopdrill::drills
