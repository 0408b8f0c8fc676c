// Wrong: a sleep in place of a drain. The requests that were running at the signal finish, so a
// simple test passes; those that came in during the sleep are dropped.

#include "server/server.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"

namespace stopdrill::target {

int sleepy(const Options& options) {
  Server server(options);
  server.on_signal([&](Signal) {
    log("exiting in {}", show(options.delay));
    server.after(options.delay, [&] { server.close_listener(); });
  });
  server.serve();

  log("stopped");
  return 0;
}

}  // namespace stopdrill::target
