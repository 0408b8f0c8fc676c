// Wrong: the signal is caught and nothing follows, so every stop takes the whole grace period and
// ends in SIGKILL.

#include "server/server.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"

namespace stopdrill::target {

int deaf(const Options& options) {
  Server server(options);
  server.on_signal([](Signal) { log("ignoring it"); });
  server.serve();
  return 0;
}

}  // namespace stopdrill::target
