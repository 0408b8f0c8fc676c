#pragma once

#include "judge/judged_history.hpp"

// Each check looks at one drill, and adds the faults that it shows.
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
  std::optional<Severity> severity;  ///< If it is not the catalogue's.
};
using Faults = std::vector<Fault>;

void check_requests(const JudgedHistory& drill, Faults& faults);
void check_exit(const JudgedHistory& drill, Faults& faults);
void check_jobs(const JudgedHistory& drill, Faults& faults);

}  // namespace stopdrill
