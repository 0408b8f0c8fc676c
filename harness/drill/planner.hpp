#pragma once

#include <span>

#include "drill/own_state.hpp"
#include "history/history.hpp"
#include "scenario/scenario.hpp"

// Picks the next drills from the histories so far. Pure: no process, no clock.
namespace stopdrill {

/// What earlier drills found out that a later one needs.
struct Known {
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
  Order order;
  Known known;
};

/// A worker that takes on this many jobs at once is tested with none waiting.
inline constexpr int most_jobs = 100;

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
                       std::span<const Order> started);

}  // namespace stopdrill
