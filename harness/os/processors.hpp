#pragma once

#include <string>
#include <vector>

#include "os/cgroup.hpp"

namespace stopdrill {

/// How many processors we can keep busy: those that our affinity allows, or the lowest CPU quota of these
/// cgroups if that is less. A quota may be a fraction.
double usable_processors(const std::vector<std::string>& cgroups = cgroup_folders("cpu"));

}  // namespace stopdrill
