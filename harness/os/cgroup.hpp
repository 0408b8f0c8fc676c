#pragma once

#include <string>
#include <vector>

namespace stopdrill {

/// The text of /proc/PID/cgroup, or of our own for 0. Empty if the process has gone.
std::string cgroups_of(int pid = 0);

/// The folders whose limits apply to a process, for a controller such as `cpu`: its own cgroup's, then each
/// parent's. Some may not exist, since a container may have its own cgroup mounted as the root.
std::vector<std::string> cgroup_folders(const std::string& controller,
                                        const std::string& cgroups = cgroups_of());

/// How many processors we can keep busy: those that our affinity allows, or the lowest CPU quota of these
/// cgroups if that is less. A quota may be a fraction.
double usable_processors(const std::vector<std::string>& cgroups = cgroup_folders("cpu"));

}  // namespace stopdrill
