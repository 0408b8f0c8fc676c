#pragma once

#include <array>
#include <string>
#include <vector>

#include "history/result.hpp"
#include "report/lanes.hpp"

namespace stopdrill {

/// The targets of a run, set against each other.
struct Comparison {
  /// Its lines: a median then its range, or one outcome a line.
  using Cell = std::vector<std::string>;
  static constexpr std::array headings = {"target",   "verdict", "completed", "lost",
                                          "listener", "exit",    "how"};

  std::vector<std::array<Cell, headings.size()>> rows;  ///< In the order of the scenarios.
  Window window;                                        ///< One axis for the main drills of all.
  std::string legend;
  std::string best;  ///< Which, and why.
};

Comparison compare_targets(const Run& run);

}  // namespace stopdrill
