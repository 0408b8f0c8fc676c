#pragma once

#include "judge/judged_history.hpp"

// What one drill shows by itself: faults, proof of a drain, or a doubt.
namespace stopdrill {

/// What else could explain a fault that only one drill shows.
enum class OtherCause {
  none,
  race,          ///< The fault is confirmed once a second instance shows it.
  varying_body,  ///< `BodyComparison` decides.
};

struct Fault {
  FindingId id{};
  std::string message;
  std::vector<std::string> evidence;
  std::size_t weight = 0;  ///< How much work it affected. A finding uses the words of its heaviest fault.
  Requests requests;       ///< The requests that it is about.
  OtherCause other_cause = OtherCause::none;
  bool may_be_clash = false;  ///< Another instance could have caused it, so it must recur in a run alone.
  /// A check may set the least severity. `Round` then applies the catalogue and the options, and sets
  /// `history`.
  Severity severity = Severity::warning;
  const History* history = nullptr;
};
using Faults = std::vector<Fault>;

// Each check adds the faults that it finds.
void check_requests(const JudgedHistory& drill, Faults& faults);
void check_exit(const JudgedHistory& drill, Faults& faults);
void check_jobs(const JudgedHistory& drill, Faults& faults);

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
