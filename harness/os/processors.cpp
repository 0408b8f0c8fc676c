#include "os/processors.hpp"

#include <sched.h>

#include <algorithm>
#include <sstream>
#include <thread>

#include "os/fd.hpp"

namespace stopdrill {

double usable_processors(const std::vector<std::string>& cgroups) {
  cpu_set_t allowed;
  // The call fails on a machine with more processors than the set can hold.
  double usable = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : static_cast<int>(std::thread::hardware_concurrency());
  for (const std::string& folder : cgroups) {
    // Version 2 has both figures in one file. No quota is `max` there, and -1 in version 1.
    std::string figures = read_start(folder + "/cpu.max");
    if (figures.empty())
      figures = read_start(folder + "/cpu.cfs_quota_us") + read_start(folder + "/cpu.cfs_period_us");
    double quota = 0, period = 0;
    if (std::istringstream(figures) >> quota >> period && quota > 0)
      usable = std::min(usable, quota / period);
  }
  return usable;
}

}  // namespace stopdrill
