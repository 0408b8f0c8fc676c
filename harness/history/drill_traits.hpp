#pragma once

#include <optional>

#include "scenario/names.hpp"

namespace stopdrill {

/// A connection with no request on it, which the client keeps open through the stop.
enum class OpenConnection {
  none,
  idle,    ///< It has served a request.
  silent,  ///< It has sent nothing.
};

/// What the judge should expect of a drill, where no event shows it. Each drill states it in its own file.
/// It is not saved in the JSON report, so reports must not depend on it.
struct DrillTraits {
  bool is_baseline = false;     ///< Its requests end before the signal, so it shows how an idle target exits.
  bool exit_only = false;       ///< It asks only for a normal exit in time.
  bool keeps_serving = false;   ///< The service stays up through it, so every request must complete.
  bool reloads = false;         ///< Its signal asks for a reload, so no exit is expected.
  bool spans_hook = false;      ///< It tests the traffic from the start of the pre-stop hook.
  bool repeats_signal = false;  ///< It sends the signal a second time, whatever the platform does.
  bool never_releases = false;  ///< It holds a request for ever.
  bool during_start = false;    ///< The signal comes before the target is ready.
  OpenConnection leaves_open = OpenConnection::none;
  /// A drill that tests the drain better. This one counts as proof only if the user has left that one out.
  std::optional<DrillName> weaker_than;
};

}  // namespace stopdrill
