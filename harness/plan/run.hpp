#pragma once

#include <vector>

#include "history/observer.hpp"

namespace stopdrill {

struct RunOutcome {
  std::vector<Result> results;  ///< Judged, in the order given.
  std::optional<Signal> interrupted;
};

/// Runs and judges the scenarios, with at most `jobs` instances at once (0: a default for this machine),
/// and fewer if the process limit leaves no room for them.
/// A scenario that cannot run gets an `error`. INT, TERM and HUP end the run early, with what there is.
/// Nothing that it started is left when it returns, unless it was interrupted and Docker is slow to answer.
/// It forks, so the caller must not have threads yet.
RunOutcome run_scenarios(const std::vector<Scenario>& scenarios, int jobs, Observer& observer);

}  // namespace stopdrill
