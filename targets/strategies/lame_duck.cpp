// Right behind a balancer, which goes on routing for a while after the signal: say that the end is
// near, serve until the balancer has heard, and then drain.

#include "server/server.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"

namespace stopdrill::target {

int lame_duck(const Options& options) {
  Server server(options);
  server.on_signal([&](Signal) {
    server.fail_health_checks();
    server.end_keep_alive();  // Clients reconnect, and so reach another instance.
    log("unhealthy; draining in {}", show(options.delay));
    server.after(options.delay, [&] { server.begin_drain(); });
  });
  server.serve();

  server.finish_requests();
  log("drained");
  return 0;
}

}  // namespace stopdrill::target
