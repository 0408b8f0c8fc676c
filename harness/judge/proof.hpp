#pragma once

#include "judge/judged_history.hpp"

namespace stopdrill {

/// Whether a drill shows that the target drains.
struct Proof {
  std::optional<Duration> drain;  ///< How long work outlived the signal, if that is proof enough.
  std::string why_not;            ///< Otherwise the reason, as a clause.
  bool may_be_timer = false;      ///< It would be proof if the work had outlasted the exit of an idle target.
};
Proof proof_of(const JudgedHistory& drill);

/// Why the drill prevents a pass although it shows no fault, and what to try. Empty if it does not.
std::string doubt_in(const JudgedHistory& drill);

}  // namespace stopdrill
