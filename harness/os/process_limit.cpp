#include "os/process_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <sstream>

#include "os/fd.hpp"
#include "os/processes.hpp"

namespace stopdrill {
namespace {

/// The first number in a file, or 0.
long number_in(const std::string& path) {
  const std::string text = read_start(path);
  const auto digit = text.find_first_of("0123456789");
  return digit == std::string::npos ? 0 : std::stol(text.substr(digit));
}

struct MachineCounts {
  long threads = 0;
  long newest_pid = 0;
};

/// /proc/loadavg ends in `RUNNING/THREADS NEWEST_PID`.
MachineCounts read_machine_counts() {
  const std::string text = read_start("/proc/loadavg");
  MachineCounts machine;
  std::istringstream(text.substr(text.find('/') + 1)) >> machine.threads >> machine.newest_pid;
  return machine;
}

}  // namespace

ProcessLimit::ProcessLimit(long wanted) {
  const auto folders = cgroup_folders("pids");
  for (const std::string& folder : folders)
    if (const long limit = number_in(folder + "/pids.max"))
      keep_if_tightest(limit, limit - number_in(folder + "/pids.current"), folder + "/pids.max");
  if (!advice_.empty())
    for (const std::string& folder : folders) {
      // Where there is a local file, the other also counts refusals by the limits of our neighbours.
      const std::string local = folder + "/pids.events.local";
      refusal_files_.push_back(::access(local.c_str(), R_OK) == 0 ? local : folder + "/pids.events");
    }

  rlimit user{};
  // The kernel does not apply it to root.
  if (::getuid() == 0 || ::getrlimit(RLIMIT_NPROC, &user) != 0 || user.rlim_cur >= LONG_MAX) return;
  user_limit_ = static_cast<long>(user.rlim_cur);
  const MachineCounts machine = read_machine_counts();
  user_count_ = machine.threads;
  counted_at_pid_ = machine.newest_pid;
  keep_if_tightest(user_limit_, user_room(wanted), "ulimit -u");
}

void ProcessLimit::keep_if_tightest(long limit, long room, const std::string& source) {
  if (room >= room_) return;
  room_ = std::max(room, 0L);
  advice_ = ". The limit is " + std::to_string(limit) + " processes and threads: raise " + source;
}

long ProcessLimit::user_room(long wanted) {
  // Each new thread takes a pid, so the pids taken since the last count show whether another is needed.
  const long newest_pid = read_machine_counts().newest_pid;
  const long started = newest_pid - counted_at_pid_;
  if (const long least = user_limit_ - user_count_ - started; started >= 0 && least >= wanted) return least;
  user_count_ = threads_of_user(::getuid());
  counted_at_pid_ = newest_pid;
  return user_limit_ - user_count_;
}

void ProcessLimit::poll() {
  const std::lock_guard lock(mutex_);
  if (needs_polling() && user_room(1) <= 0) ++times_seen_full_;
}

long ProcessLimit::times_reached() const {
  const std::lock_guard lock(mutex_);
  long times = times_seen_full_;
  for (const std::string& file : refusal_files_) times += number_in(file);
  return times;
}

}  // namespace stopdrill
