#pragma once

#include <array>

#include "report/timeline.hpp"

namespace stopdrill {

/// The table that compares the targets of a run.
struct Comparison {
  /// Its lines: a median then its range, or one outcome a line.
  using Cell = std::vector<std::string>;
  static constexpr std::array headings = {"target",   "verdict", "completed", "lost",
                                          "listener", "exit",    "how"};
  static constexpr std::size_t verdict_column = 1;

  std::vector<std::array<Cell, headings.size()>> rows;  ///< In the order of the scenarios.
  TimeRange range;                                      ///< One axis for the main drills of all.
  std::string legend;
  std::string best;  ///< Which target is best, and why.
};

Comparison compare_targets(const Run& run);

}  // namespace stopdrill
