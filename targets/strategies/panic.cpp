// Wrong: the drain makes serve() return, and that is taken for a fatal error.
// In Go this is `panic(server.ListenAndServe())`, with no test for ErrServerClosed.

#include "server/server.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"

namespace stopdrill::target {

int panic(const Options& options) {
  Server server(options);
  server.on_signal([&](Signal) { server.begin_drain(); });
  server.serve();

  log("panic: the listener was closed");
  return 2;
}

}  // namespace stopdrill::target
