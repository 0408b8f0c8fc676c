// Wrong: it waits for its handlers, but first tells them to give up, so they answer 500.
// In Go, the context that the signal cancels is also the BaseContext of the requests.

#include "server/server.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"

namespace stopdrill::target {

int cancel(const Options& options) {
  Server server(options);
  server.on_signal([&](Signal) {
    server.cancel_handlers();
    server.begin_drain();
  });
  server.serve();

  server.finish_requests();
  log("stopped");
  return 0;
}

}  // namespace stopdrill::target
