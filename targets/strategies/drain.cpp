// Right: take no new work, finish what was taken, and only then exit.

#include "server/server.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"

namespace stopdrill::target {

int drain(const Options& options) {
  Server server(options);
  server.on_signal([&](Signal) {
    server.end_keep_alive();          // Or a busy client could go on sending requests for ever.
    server.close_listener();          // New clients are refused, which is safe to retry.
    server.close_idle_connections();  // Or one silent client would hold the exit up.
  });
  server.serve();

  server.finish_requests();
  log("drained");
  return 0;
}

}  // namespace stopdrill::target
