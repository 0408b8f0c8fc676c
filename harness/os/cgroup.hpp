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

}  // namespace stopdrill
