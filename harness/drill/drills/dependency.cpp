// Signals while requests wait for a reply of their database, cache or upstream, which we hold back.
#include "drill/common_steps.hpp"

namespace stopdrill::drills {

extern const Drill dependency{
    .name = DrillName::dependency,
    .obstacle =
        [](const Scenario& scenario) { return scenario.dependencies.empty() ? "needs --dependency" : ""; },
    .suits = [](const Situation& situation) { return responses_end(situation) && situation.prior.answered; },
    .needs_baseline = true,
    .by_default = always,
    .on_server = [](ServerDriver& server) { signal_under_hold(server, {HoldKind::dependency}); },
};

}  // namespace stopdrill::drills
