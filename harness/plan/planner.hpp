#pragma once

#include <span>

#include "drill/own_state.hpp"
#include "drill/step.hpp"
#include "scenario/scenario.hpp"

// Picks the next drills from the histories so far. Pure: no process, no clock.
namespace stopdrill {

/// A drill that a busy machine spoils is tried again, in the end alone.
inline constexpr int last_attempt = 2;

/// The drills of one repeat and one signal. They share a baseline.
struct Series {
  int repeat = 0;
  Signal signal = Signal::term;
  bool stops = true;     ///< The signal is one that stops the target.
  bool reloads = false;  ///< It is the one for `reload`.
};

/// `usual` is the platform's signal, or the image's.
std::vector<Series> series_of(const Scenario& scenario, Signal usual);

/// The drills that can start now, the longest first. `started` includes those that have `ended`.
/// With nothing to start and nothing running, the series is over.
std::vector<Step> plan(const Scenario& scenario, const Series& series, std::span<const History* const> ended,
                       std::span<const DrillSpec> started);

}  // namespace stopdrill
