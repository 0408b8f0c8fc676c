#include "drill/drills.hpp"
#include "drill/server.hpp"

namespace stopdrill::drills {

/// Signals while a request is held that we never release.
void stuck(Lifetime& life) {
  Server server(life, Server::Way::direct);
  server.direct().hang_up();
  life.pre_stop();
  if (!server.stage_any({}, 1, {Hold::dependency, Hold::body, Hold::head})) return;
  server.signal(/*for_ever=*/true);
  server.await_exit();
}

}  // namespace stopdrill::drills
