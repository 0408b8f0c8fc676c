#include "os/processes.hpp"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <sstream>

#include "os/fd.hpp"

namespace stopdrill {
namespace {
namespace fs = std::filesystem;

std::string proc(int pid) { return "/proc/" + std::to_string(pid); }

std::vector<fs::path> entries(const std::string& folder, std::error_code& error) {
  std::vector<fs::path> found;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error))
    found.push_back(entry->path());
  return found;
}

std::vector<fs::path> threads_of(int pid) {
  std::error_code gone;
  return entries(proc(pid) + "/task", gone);
}

std::vector<int> all_processes() {
  std::error_code hidden;
  std::vector<int> found;
  for (const fs::path& entry : entries("/proc", hidden))
    if (const int pid = std::atoi(entry.filename().c_str())) found.push_back(pid);
  return found;
}

/// A field of the stat file, counted from 1 after the name, which may itself hold spaces and brackets.
std::string stat_field(int pid, int number) {
  const std::string text = read_start(proc(pid) + "/stat");
  std::istringstream fields(text.substr(text.rfind(')') + 1));
  std::string value;
  for (int count = 0; count < number; ++count) fields >> value;
  return value;
}

Duration time_on(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec / 1000);
}

/// The rest of the line that starts with `name` in a status file.
std::string field(const std::string& status, const std::string& name) {
  const auto at = status.find("\n" + name + ":\t");
  if (at == std::string::npos) return "";
  const auto begin = at + name.size() + 3;
  return status.substr(begin, status.find('\n', begin) - begin);
}

}  // namespace

std::vector<int> children_by_scan(int pid) {
  std::vector<int> found = all_processes();
  std::erase_if(found, [parent = std::to_string(pid)](int other) {
    return field(read_start(proc(other) + "/status"), "PPid") != parent;
  });
  return found;
}

std::vector<int> members_of_session(int session) {
  std::vector<int> found = all_processes();
  std::erase_if(found, [id = std::to_string(session)](int pid) {
    return stat_field(pid, 4) != id || status_of(pid).state == 'Z';
  });
  return found;
}

long threads_of_user(unsigned uid) {
  long count = 0;
  for (const int pid : all_processes()) {
    struct stat folder {};
    // The folder has two links of its own, and one for each thread.
    if (::stat((proc(pid) + "/task").c_str(), &folder) == 0 && folder.st_uid == uid)
      count += static_cast<long>(folder.st_nlink) - 2;
  }
  return count;
}

std::vector<int> children_of(int pid) {
  // The lists need CONFIG_PROC_CHILDREN.
  static const bool listed =
      ::access(("/proc/self/task/" + std::to_string(::getpid()) + "/children").c_str(), R_OK) == 0;
  if (!listed) return children_by_scan(pid);
  std::vector<int> found;
  for (const auto& thread : threads_of(pid)) {
    std::istringstream list(read_start(thread / "children"));
    for (int child = 0; list >> child;) found.push_back(child);
  }
  return found;
}

std::vector<int> descendants_of(int pid) {
  std::vector<int> found = children_of(pid);
  for (std::size_t next = 0; next < found.size(); ++next)
    std::ranges::copy(children_of(found[next]), std::back_inserter(found));
  return found;
}

ProcessStatus status_of(int pid) {
  const std::string text = read_start(proc(pid) + "/status");
  const std::string state = field(text, "State");
  if (state.empty()) return {};
  // gVisor shows no masks, and then nothing proves that a signal is not handled.
  const auto mask = [&](const char* name) {
    const std::string digits = field(text, name);
    return digits.empty() ? ~0ULL : std::strtoull(digits.c_str(), nullptr, 16);
  };
  const std::string pids = field(text, "NSpid");
  return {state[0], pids.empty() ? pid : std::stoi(pids.substr(pids.rfind('\t') + 1)), mask("SigCgt"),
          mask("SigBlk")};
}

bool is_busy(int pid) {
  return std::ranges::any_of(threads_of(pid), [](const fs::path& thread) {
    const std::string state = field(read_start(thread / "status"), "State");
    return state.starts_with('R') || state.starts_with('D');
  });
}

Duration age_of(int pid) {
  const std::string ticks = stat_field(pid, 20);
  return time_on(CLOCK_BOOTTIME) - Duration(1s) * std::atoll(ticks.c_str()) / ::sysconf(_SC_CLK_TCK);
}

Duration thread_time() { return time_on(CLOCK_THREAD_CPUTIME_ID); }

std::string command_of(int pid) {
  std::string text = read_start(proc(pid) + "/cmdline", 1 << 17);
  std::ranges::replace(text, '\0', ' ');
  return text.erase(text.find_last_not_of(' ') + 1);
}

std::optional<std::set<std::uint64_t>> sockets_of(const std::vector<int>& pids) {
  constexpr std::string_view prefix = "socket:[";
  std::set<std::uint64_t> inodes;
  for (const int pid : pids) {
    std::error_code error;
    const auto descriptors = entries(proc(pid) + "/fd", error);
    if (error == std::errc::permission_denied && status_of(pid).state != 'Z') return std::nullopt;
    for (const auto& descriptor : descriptors)
      if (const std::string link = fs::read_symlink(descriptor, error); link.starts_with(prefix))
        inodes.insert(std::stoull(link.substr(prefix.size())));
  }
  return inodes;
}

void kill_descendants() {
  // The children of each one killed become ours, so the next round finds them.
  for (;;) {
    int killed = 0;
    const auto children = children_of(::getpid());
    for (const int child : children) killed += ::kill(child, SIGKILL) == 0;
    if (::waitpid(-1, nullptr, killed ? 0 : WNOHANG) <= 0) return;
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
}

}  // namespace stopdrill
