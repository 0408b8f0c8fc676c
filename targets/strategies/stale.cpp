// Wrong: it deregisters while its heartbeat still runs, and the next beat registers it again.
// The log shows every step done, and clients go on being sent to a dead address.

#include "registry/heartbeat.hpp"
#include "server/server.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"

namespace stopdrill::target {

int stale(const Options& options) {
  Server server(options);
  server.on_signal([&](Signal) { server.begin_drain(); });
  Registry registry(options);
  Heartbeat heartbeat(registry, options.heartbeat);
  server.serve();

  server.finish_requests();
  log("drained");
  registry.deregister();
  heartbeat.await_beat();  // In real life, any slow step here loses the race now and then.
  heartbeat.stop();
  registry.disconnect();
  return 0;
}

}  // namespace stopdrill::target
