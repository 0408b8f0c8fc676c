// Signals while we hold back the end of each request body.
#include "drill/server_driver.hpp"

namespace stopdrill::drills {
namespace {

bool can_take_a_body(const Situation& situation) {
  return responses_end(situation) && situation.prior.answered &&
         situation.scenario.request().method != "HEAD";
}

bool has_a_body(const Scenario& scenario) {
  return std::ranges::any_of(scenario.requests,
                             [](const Request& one) { return one.data && !one.data->empty(); });
}

}  // namespace

extern const Drill upload{
    .name = DrillName::upload,
    .suits = can_take_a_body,
    .needs_baseline = true,
    .by_default = has_a_body,
    .fallback_rank = 1,
    .on_server = [](ServerDriver& server) { server.signal_under_hold({HoldKind::body}); },
};

}  // namespace stopdrill::drills
