#pragma once

#include "judge/judged_history.hpp"

namespace stopdrill {

/// Whether a drill shows that the target drains.
struct Proof {
  std::optional<Duration> drain;  ///< How long work outlived the signal, if that is proof enough.
  std::string lack;               ///< Otherwise why not, as a clause.
  bool may_be_timer = false;      ///< All that lacks is work which outlasts the exit of an idle target.
};
Proof proof_of(const JudgedHistory& drill);

/// Why the drill forbids a pass though it shows no fault, and what would settle it; else empty.
std::string doubt_in(const JudgedHistory& drill);

/// Whether the drill asks only for a normal exit in time.
bool judged_by_exit(DrillName drill);

}  // namespace stopdrill
