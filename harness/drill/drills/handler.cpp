#include "drill/drills.hpp"
#include "drill/server.hpp"

namespace stopdrill::drills {

/// Signals while requests are in their handlers, some of them on reused connections.
void handler(Lifetime& life) {
  const int count = life.scenario.concurrency;
  ServerDriver server(life);
  if (life.scenario.is_endless()) server.direct().hang_up();
  server.warm(std::min(count / 2, 4));
  server.reuse_a_connection();
  if (!server.reached(server.stage_for_stop({.reuse = true}, count, {HoldKind::none}))) return;
  server.signal();
  server.keep_sending();
  server.await_exit();
}

}  // namespace stopdrill::drills
