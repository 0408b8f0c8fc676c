#pragma once

#include <string>
#include <vector>

#include "history/result.hpp"

namespace stopdrill {

/// Told of progress from the drills' threads, one call at a time. Its input still holds secrets.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Something that the user should know before it happens: "POST /x will be sent up to 900 times".
  virtual void notice(const Scenario& scenario, const std::string& text) = 0;
  /// A drill has begun to wait for something, such as "the target to listen on port 8080".
  virtual void waiting(const Scenario& scenario, const Order& drill, const std::string& what) = 0;
  virtual void ended(const Scenario& scenario, const Order& drill) = 0;
  /// Scenarios finish in any order; `index` is the place of this one in the input.
  virtual void finished(std::size_t index, const Result& result) = 0;
};

struct Ran {
  std::vector<Result> results;  ///< Judged, in the order given.
  std::optional<Signal> interrupted;
};

/// Runs and judges the scenarios, with at most `jobs` instances at once (0: a default for this machine).
/// A scenario that cannot run gets an `error`. INT, TERM and HUP end the run early, with what there is.
/// Nothing that it started is left when it returns. It forks, so the caller must not have threads yet.
Ran run_scenarios(const std::vector<Scenario>& scenarios, int jobs, Observer& observer);

}  // namespace stopdrill
