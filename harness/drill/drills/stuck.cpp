// Signals while a request is held that we never release.
#include "drill/server_driver.hpp"

namespace stopdrill::drills {
namespace {

void steps(ServerDriver& server) {
  server.start(ProxyUse::never);
  // It is held through a hook too, which may itself begin the drain.
  if (!server.life.succeeded(server.stage({{HoldKind::dependency, HoldKind::body, HoldKind::head}}))) return;
  server.run_hook();
  server.signal(/*keep_holding=*/true);
  server.await_end();
}

}  // namespace

extern const Drill stuck{
    .name = DrillName::stuck,
    .traits = {.exit_only = true, .never_releases = true},
    .suits = responses_end,
    .needs_baseline = true,
    .on_server = steps,
};

}  // namespace stopdrill::drills
