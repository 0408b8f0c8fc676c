#pragma once

#include <climits>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "text/error.hpp"

namespace stopdrill {

/// The kernel refused to start a process or a thread for us.
struct OutOfProcesses : Error {
  explicit OutOfProcesses(const std::string& what)
      : Error(Kind::cannot_run, "cannot " + what + ": no more processes can be started") {}
};

/// The limits that we and our children share on the number of processes: `ulimit -u` and the cgroups'
/// `pids.max`. Both count each thread as a process.
class ProcessLimit {
 public:
  /// `room` is exact only when it is below `wanted`, which saves a count of the user's processes.
  explicit ProcessLimit(long wanted);

  /// How many more could be started when this was made.
  long room() const { return room_; }
  /// Ends a message about a shortage: `. The limit is 128 processes and threads: raise ulimit -u`. It names
  /// the tightest limit, and is empty if we know of none.
  const std::string& advice() const { return advice_; }

  /// Grows whenever a limit is reached, by any process that shares it. Any thread may ask.
  long times_reached() const;

  /// A cgroup counts its refusals, but nothing counts those of `ulimit -u`. If that applies, one thread
  /// must call `poll` often.
  bool needs_polling() const { return user_limit_ != LONG_MAX; }
  void poll();

 private:
  void keep_if_tightest(long limit, long room, const std::string& source);
  long user_room(long wanted);

  long room_ = LONG_MAX;
  std::string advice_;
  std::vector<std::string> refusal_files_;
  long user_limit_ = LONG_MAX;
  long user_count_ = 0;  ///< At least as many as the user had when `counted_at_pid_` was the newest.
  long counted_at_pid_ = 0;
  /// Held for a whole count, so that a count that began before a drill is not charged to that drill.
  mutable std::mutex mutex_;
  long times_seen_full_ = 0;
};

/// Starts a thread. If the process limit allows no more, the result is not joinable and `work` does not run.
template <class Work>
std::jthread try_thread(const Work& work) {
  try {
    return std::jthread(work);
  } catch (const std::system_error&) {
    return {};
  }
}

}  // namespace stopdrill
