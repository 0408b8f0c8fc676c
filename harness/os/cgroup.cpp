#include "os/cgroup.hpp"

#include <sstream>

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

}  // namespace stopdrill
