#include "os/processes.hpp"

#include <sched.h>

#include <algorithm>
#include <sstream>
#include <thread>

#include "os/fd.hpp"

namespace stopdrill {

std::string cgroups_of(int pid) {
  return read_start("/proc/" + (pid ? std::to_string(pid) : "self") + "/cgroup");
}

std::vector<std::string> cgroup_folders(const std::string& controller, const std::string& cgroups) {
  // A line is `ID:CONTROLLERS:PATH`. Version 2 names no controllers, and has those that version 1 leaves.
  std::string mount = "/sys/fs/cgroup";
  std::string own;
  std::istringstream lines(cgroups);
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (controllers.empty()) own = path;
    if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    mount += "/" + controllers;
    own = path;
    break;
  }
  std::vector<std::string> folders;
  for (; own.size() > 1; own.erase(own.rfind('/'))) folders.push_back(mount + own);
  folders.push_back(mount);
  return folders;
}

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
