#pragma once

#include "drill/drill.hpp"

namespace stopdrill {

/// A drill that a busy machine spoils is tried again, in the end alone.
inline constexpr int last_attempt = 2;

/// Names a round: the drills of one repeat and one signal, which share a baseline.
struct RoundSpec {
  int repeat = 0;
  Signal signal = Signal::term;
  bool stops = true;     ///< The signal is one that stops the target.
  bool reloads = false;  ///< It is the one for `reload`.
};

/// `usual` is the platform's signal, or the image's.
std::vector<RoundSpec> rounds_of(const Scenario& scenario, Signal usual);

/// The drills of a round that can start now, the longest first. `started` includes those that have `ended`.
/// With nothing to start and nothing running, the round is over. It depends on its arguments alone: the only
/// times that it knows are those in the histories.
std::vector<PlannedDrill> plan(const Scenario& scenario, Offers offers, const RoundSpec& round,
                               std::span<const History* const> ended, std::span<const DrillSpec> started);

}  // namespace stopdrill
