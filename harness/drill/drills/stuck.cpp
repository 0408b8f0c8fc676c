#include "drill/drills.hpp"
#include "drill/server.hpp"

namespace stopdrill::drills {

/// Signals while a request is held that we never release.
void stuck(Lifetime& life) {
  ServerDriver server(life, ServerDriver::Way::direct);
  server.direct().hang_up();
  // It is held through a hook too, which may itself begin the drain.
  if (!server.reached(server.stage({}, 1, {HoldKind::dependency, HoldKind::body, HoldKind::head}))) return;
  server.pre_stop();
  server.signal(/*for_ever=*/true);
  server.await_exit();
}

}  // namespace stopdrill::drills
