// Wrong: there is no handler, so the signal ends the process, and every request with it.
// As PID 1 of a container it is worse: the kernel drops the signal, and SIGKILL comes later.

#include "server/server.hpp"
#include "strategies/strategies.hpp"

namespace stopdrill::target {

int abrupt(const Options& options) {
  Server server(options);
  server.serve();
  return 0;
}

}  // namespace stopdrill::target
