// Right: each thing is stopped before what it depends on. Requests may need the connection, and the
// heartbeat would undo the deregistration.

#include "registry/heartbeat.hpp"
#include "server/server.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"

namespace stopdrill::target {

int registered(const Options& options) {
  Server server(options);
  server.on_signal([&](Signal) { server.begin_drain(); });
  Registry registry(options);
  Heartbeat heartbeat(registry, options.heartbeat);
  server.serve();

  server.finish_requests();
  log("drained");
  heartbeat.stop();
  registry.deregister();
  registry.disconnect();
  return 0;
}

}  // namespace stopdrill::target
