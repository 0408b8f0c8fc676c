#include "os/processes.hpp"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <csignal>
#include <filesystem>
#include <sstream>

namespace stopdrill {
namespace {
namespace fs = std::filesystem;

std::string proc(int pid) { return "/proc/" + std::to_string(pid); }

/// The entries of a folder that are numbers: the ids of processes or threads.
std::vector<int> numbers_in(const std::string& folder) {
  std::vector<int> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    if (const std::string name = entry->path().filename(); std::isdigit(name[0]))
      found.push_back(std::stoi(name));
  return found;
}

std::string thread_file(int pid, int thread, const char* name) {
  return read_start(proc(pid) + "/task/" + std::to_string(thread) + "/" + name);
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
std::string status_field(const std::string& status, const std::string& name) {
  const auto at = status.find("\n" + name + ":\t");
  if (at == std::string::npos) return "";
  const auto begin = at + name.size() + 3;
  return status.substr(begin, status.find('\n', begin) - begin);
}

}  // namespace

std::vector<int> threads_of(int pid) { return numbers_in(proc(pid) + "/task"); }

std::vector<int> children_by_scan(int pid) {
  std::vector<int> found = numbers_in("/proc");
  std::erase_if(found, [parent = std::to_string(pid)](int other) {
    return status_field(read_start(proc(other) + "/status"), "PPid") != parent;
  });
  return found;
}

std::vector<int> members_of_session(int session) {
  std::vector<int> found = numbers_in("/proc");
  std::erase_if(found, [id = std::to_string(session)](int pid) {
    return stat_field(pid, 4) != id || status_of(pid).state == 'Z';
  });
  return found;
}

long threads_of_user(unsigned uid) {
  long count = 0;
  for (const int pid : numbers_in("/proc")) {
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
  for (const int thread : threads_of(pid)) {
    std::istringstream list(thread_file(pid, thread, "children"));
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
  const std::string state = status_field(text, "State");
  if (state.empty()) return {};
  // gVisor shows no masks, and then nothing proves that a signal is not handled.
  const auto mask = [&](const char* name) {
    const std::string digits = status_field(text, name);
    return digits.empty() ? ~0ULL : std::strtoull(digits.c_str(), nullptr, 16);
  };
  const std::string pids = status_field(text, "NSpid");
  return {state[0], pids.empty() ? pid : std::stoi(pids.substr(pids.rfind('\t') + 1)), mask("SigCgt"),
          mask("SigBlk")};
}

bool is_busy(int pid) {
  return std::ranges::any_of(threads_of(pid), [pid](int thread) {
    const std::string state = status_field(thread_file(pid, thread, "status"), "State");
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
    std::error_code error, unreadable;
    for (fs::directory_iterator entry(proc(pid) + "/fd", error), end; !error && entry != end;
         entry.increment(error))
      if (const std::string link = fs::read_symlink(*entry, unreadable); link.starts_with(prefix))
        inodes.insert(std::stoull(link.substr(prefix.size())));
    if (error == std::errc::permission_denied && status_of(pid).state != 'Z') return std::nullopt;
  }
  return inodes;
}

void kill_descendants() {
  // The children of each one killed become ours, so the next round finds them.
  for (;;) {
    int killed = 0;
    for (const int child : children_of(::getpid())) killed += ::kill(child, SIGKILL) == 0;
    if (::waitpid(-1, nullptr, killed ? 0 : WNOHANG) <= 0) return;
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
}

ProcessHandle::ProcessHandle(int pid) : fd_(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))) {}

bool ProcessHandle::signal(int number) const {
  return ::syscall(SYS_pidfd_send_signal, fd_.get(), number, nullptr, 0) == 0 || errno == ESRCH;
}

}  // namespace stopdrill
