#pragma once

#include <span>
#include <string>
#include <vector>

#include "history/result.hpp"

// What the reports choose to show of a result, so that they all choose alike.
namespace stopdrill {

/// One drill, over all its repeats.
struct DrillRow {
  std::string label;
  const JudgedDrill* worst = nullptr;
  int repeats = 0;
  int as_bad = 0;  ///< How many repeats had the mark of the worst.
  Duration took{};

  /// The worst repeat's summary, and how often it was so.
  std::string summary() const;
};

/// In the order of the Drill enum, each confirmation after the drill that it confirms.
std::vector<DrillRow> drill_rows(const Result& result);

/// `handler`, and whatever tells it from the scenario's other drills: `handler INT at 50 ms`.
std::string label_of(const Scenario& scenario, const DrillSpec& order);

/// A control, or a second try.
bool confirms(const DrillSpec& order);

const JudgedDrill* witness_of(const Result& result, const Finding& finding);

/// The drill that best shows work across the signal, if any was signalled.
const JudgedDrill* main_drill(const Result& result);

/// The first finding's witness, or else the main drill.
const JudgedDrill* telling_drill(const Result& result);

/// The last lines of output that bear on an error or a failure.
std::vector<std::string> last_lines(const Result& result);

}  // namespace stopdrill
