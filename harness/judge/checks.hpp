#pragma once

#include "judge/fate.hpp"

// Each check looks at one case, and adds the faults that it shows.
namespace stopdrill {

struct Fault {
  FindingId id{};
  std::string message;
  std::vector<std::string> evidence;
  std::size_t weight = 0;      ///< How much work it touched; the heaviest speaks for its finding.
  bool may_be_chance = false;  ///< Even on an instance that ran alone, it stands only if it recurs.
};

using Faults = std::vector<Fault>;

void check_requests(const Case& drill, Faults& faults);
void check_exit(const Case& drill, Faults& faults);
void check_jobs(const Case& drill, Faults& faults);

}  // namespace stopdrill
