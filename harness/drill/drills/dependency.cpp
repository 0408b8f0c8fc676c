// Signals while requests wait for a reply of their database, cache or upstream, which we hold back.
#include "drill/server_driver.hpp"

namespace stopdrill::drills {

extern const Drill dependency{
    .name = DrillName::dependency,
    .obstacle =
        [](const Scenario& scenario) { return scenario.dependencies.empty() ? "needs --dependency" : ""; },
    .suits = [](const Situation& situation) { return responses_end(situation) && situation.prior.answered; },
    .needs_baseline = true,
    .by_default = always,
    .on_server = [](ServerDriver& server) { server.signal_under_hold({HoldKind::dependency}); },
};

}  // namespace stopdrill::drills
