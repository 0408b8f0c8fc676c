// Wrong: the drain begins, but nothing waits for it. The log and the exit code both look fine.
// In Go, main returns when ListenAndServe does, while Shutdown still runs in a goroutine.

#include "server/server.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"

namespace stopdrill::target {

int unawaited(const Options& options) {
  Server server(options);
  server.on_signal([&](Signal) { server.begin_drain(); });
  server.serve();

  log("stopped");
  return 0;
}

}  // namespace stopdrill::target
