#pragma once

#include <string>
#include <vector>

#include "history/result.hpp"

// What a timeline shows, whether drawn in characters or in HTML. Times are since the first signal.
namespace stopdrill {

/// `turned_away` is a failure that is no fault, such as a refusal once the listener has closed.
BOOST_DEFINE_ENUM_CLASS(Tone, neutral, completed, turned_away, lost)

struct TimelineLane {
  std::string name;
  std::optional<Duration> from;  ///< None if it began before anything shown.
  Duration to{};
  Tone tone = Tone::neutral;
  std::string label;
};

/// A stretch of time around the signal.
struct Window {
  Duration from{};
  Duration to{};

  void include(Duration time);
  /// Where a time falls, from 0 to 1.
  double share(Duration time) const;
};

/// The first signal or, in a drill without one, the first request.
Time origin_of(const JudgedDrill& history);

Tone tone_of(const JudgedWork& work);

/// The work that met the signal or followed it, one lane for each way that it ended.
std::vector<TimelineLane> work_lanes(const JudgedDrill& history);

/// The listener, the process, and what else happened to the target.
std::vector<TimelineLane> target_lanes(const JudgedDrill& history);

/// The least window that holds the lanes of all these.
Window window_of(const std::vector<const JudgedDrill*>& histories);

}  // namespace stopdrill
