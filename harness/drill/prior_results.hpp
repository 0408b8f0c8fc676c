#pragma once

#include "history/history.hpp"

namespace stopdrill {

/// What earlier drills found out that a later one needs.
struct PriorResults {
  // The baseline.
  bool answered = false;
  bool endless = false;      ///< The work is a stream that only the shutdown ends.
  Duration latency{};        ///< Until the response began.
  Duration quickest{};       ///< The shortest time that a request took.
  std::uint64_t length = 0;  ///< Of the body.
  Duration start_time{};

  bool exited = false;          ///< An idle instance has been seen to exit.
  Duration idle_exit{};         ///< From the signal to that exit.
  Duration idle_after_close{};  ///< The part of that after its listener closed.
  /// How much longer a `longer` drill keeps its work: an idle exit, and any delay of the close that was seen.
  Duration longer_by{};

  Duration pause{};  ///< For a second try: how long to wait after readiness.
  /// For a control: how long the drills in doubt kept sending, and the lengths of their short bodies.
  Duration span{};
  std::vector<std::uint64_t> prefixes;
};

/// A drill that is to be run, with what it needs to know.
struct PlannedDrill {
  DrillSpec spec;
  PriorResults prior;
};

}  // namespace stopdrill
