#include "support/needs.hpp"

#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string>

namespace stopdrill::test {
namespace {

std::string probe_for(const std::string& need) {
  if (need.starts_with("can:")) return need.substr(4);
  // Debian's python3-* packages serve only its own interpreter, which may not be first on the PATH.
  if (need.starts_with("python:"))
    return "/usr/bin/python3 -c 'import importlib.util as u; exit(not u.find_spec(\"" + need.substr(7) +
           "\"))'";
  return "PATH=$PATH:/usr/sbin:/usr/local/sbin; command -v " + need;
}

}  // namespace

bool available(std::initializer_list<std::string_view> needs) {
  for (const std::string_view need : needs) {
    const std::string command = "{ " + probe_for(std::string(need)) + "; } >/dev/null 2>&1";
    if (std::system(command.c_str()) == 0) continue;
    const std::string why = "this machine lacks " + std::string(need);
    if (const char* ci = std::getenv("CI"); ci && *ci)
      throw std::runtime_error(why + ", and CI skips nothing");
    std::cout << "SKIPPED: " << why << std::endl;
    return false;
  }
  return true;
}

}  // namespace stopdrill::test
