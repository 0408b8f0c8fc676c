#pragma once

#include "history/history.hpp"

namespace stopdrill {

/// What earlier drills found out that a later one needs.
struct PriorResults {
  Duration latency{};        ///< Until the baseline's response began.
  std::uint64_t length = 0;  ///< Of the baseline's body.
  Duration start_time{};
  Duration idle_exit{};         ///< From the signal to the exit, with no work.
  Duration idle_after_close{};  ///< The part of that after its listener closes.
  Duration pause{};             ///< For a second try: how long to wait after readiness.
  /// For a control: how long the drills in doubt kept sending, and the lengths of their short bodies.
  Duration span{};
  std::vector<std::uint64_t> prefixes;
};

struct Step {
  DrillSpec order;
  PriorResults known;
};

/// A worker that takes on this many jobs at once is tested with none waiting.
inline constexpr int most_jobs = 100;

}  // namespace stopdrill
