// Right for a reload. On HUP a new process inherits the listening socket, so the port never closes:
// clients wait in the backlog until it is up. INT and TERM are a plain drain.

#include <exception>

#include "server/server.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"
#include "system/spawn.hpp"

namespace stopdrill::target {

namespace {

/// A connection that is idle now may have a request on its way, and a reload must not lose that.
constexpr Duration last_call = 500ms;

void hand_over(Server& server) {
  try {
    log("handed the listener to process {}", spawn_server("handoff", server.listener()));
  } catch (const std::exception& error) {
    log("still serving: {}", error.what());
    return;
  }
  server.end_keep_alive();
  server.close_listener();
  server.after(last_call, [&] { server.close_idle_connections(); });
}

}  // namespace

int handoff(const Options& options) {
  Server server(options);
  server.on_signal([&](Signal signal) { signal == Signal::hup ? hand_over(server) : server.begin_drain(); });
  server.serve();

  server.finish_requests();
  log("drained");
  return 0;
}

}  // namespace stopdrill::target
