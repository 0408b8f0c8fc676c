#pragma once

#include "judge/judged_history.hpp"

// Each check looks at one case, and adds the faults that it shows.
namespace stopdrill {

/// What else could explain a fault that one drill shows.
enum class Chance {
  none,
  race,  ///< Timing. It stands once a second instance shows it.
  body,  ///< A body that varies by itself. `Bodies` decides.
};

struct Fault {
  FindingId id{};
  std::string message;
  std::vector<std::string> evidence;
  std::size_t weight = 0;  ///< How much work it touched; the heaviest speaks for its finding.
  Requests requests;       ///< Those that it is about.
  Chance chance = Chance::none;
  bool may_be_clash = false;         ///< Another instance could have caused it, so it must show on one alone.
  std::optional<Severity> severity;  ///< If it is not the catalogue's.
};
using Faults = std::vector<Fault>;

void check_requests(const JudgedHistory& drill, Faults& faults);
void check_exit(const JudgedHistory& drill, Faults& faults);
void check_jobs(const JudgedHistory& drill, Faults& faults);

}  // namespace stopdrill
