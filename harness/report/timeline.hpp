#pragma once

#include "history/result.hpp"
#include "report/layout.hpp"

// A drill drawn to scale, in characters or in HTML. Times are since the first signal.
namespace stopdrill {

/// `excused` is a failure that is not the target's fault, such as a refusal after the listener has closed.
BOOST_DEFINE_ENUM_CLASS(LaneResult, neutral, completed, excused, lost)

/// One line of a timeline.
struct Lane {
  std::string name;
  std::optional<Duration> from;  ///< None if it began before anything shown.
  Duration to{};
  LaneResult result = LaneResult::neutral;
  std::string label;
  std::string excuse;  ///< `excused: ...`, or empty.
};

struct TimeRange {
  Duration from{};
  Duration to{};

  void include(Duration time);
  /// Where a time falls, from 0 to 1.
  double position_of(Duration time) const;
};

/// The first signal or, in a drill without one, the first request.
Time origin_of(const JudgedDrill& drill);

LaneResult result_of(const JudgedWork& work);

/// The work that ended after the signal, with one lane for each way that it ended.
std::vector<Lane> work_lanes(const JudgedDrill& drill);

/// The listener, the process, and what else happened to the target.
std::vector<Lane> target_lanes(const JudgedDrill& drill);

/// The shortest range that holds the lanes of all these drills.
TimeRange range_of(const std::vector<const JudgedDrill*>& drills);

/// For a drill that sent a signal. Timelines with the same range line up.
std::string text_timeline(const JudgedDrill& drill, const TimeRange& range, Painter paint);

/// Draws every request, and the log too. It needs `style.css`.
std::string html_timeline(const JudgedDrill& drill, TimeRange range);

}  // namespace stopdrill
