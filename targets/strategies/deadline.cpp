// Right, and bounded: a request that never ends cannot hold the process until SIGKILL.
// Keep the timeout above the slowest request and below the grace period.

#include "server/server.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"

namespace stopdrill::target {

int deadline(const Options& options) {
  Server server(options);
  server.on_signal([&](Signal) { server.begin_drain(); });
  server.serve();

  if (const auto left = server.finish_requests(options.timeout); left > 0) {
    log("drain timed out after {}; connections cut: {}", show(options.timeout), left);
    return 1;
  }
  log("drained");
  return 0;
}

}  // namespace stopdrill::target
