#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "os/fd.hpp"
#include "text/duration.hpp"

// Processes as /proc shows them. For a process that has ended, the results are empty.
namespace stopdrill {

std::vector<int> threads_of(int pid);
std::vector<int> children_of(int pid);
/// The same, by reading every process. `children_of` uses it on a kernel that keeps no lists of children.
std::vector<int> children_by_scan(int pid);

/// The living processes of a session, found by reading every process.
std::vector<int> members_of_session(int session);

/// How many threads a user has, in the processes that we can see.
long threads_of_user(unsigned uid);

/// Parents before their children, without `pid` itself.
std::vector<int> descendants_of(int pid);

struct ProcessStatus {
  char state = 'Z';          ///< As in ps: R, S, D, T or Z.
  int inner_pid = 0;         ///< In its own PID namespace.
  std::uint64_t caught = 0;  ///< A bit for each signal, from bit 0 for signal 1.
  std::uint64_t blocked = 0;

  bool catches(int signal) const { return ((caught >> (signal - 1)) & 1) != 0; }
  bool blocks(int signal) const { return ((blocked >> (signal - 1)) & 1) != 0; }
};

ProcessStatus status_of(int pid);

/// Whether any of its threads is running or waiting for a processor or the disk.
bool is_busy(int pid);

/// How long ago it started, to 10 ms.
Duration age_of(int pid);

/// The processor time that this thread has used.
Duration thread_time();

/// Its arguments, joined by spaces.
std::string command_of(int pid);

/// The inodes of the sockets that these processes hold; none if one of them hides its descriptors.
std::optional<std::set<std::uint64_t>> sockets_of(const std::vector<int>& pids);

/// Kills and reaps every descendant of this process, which must be a single-threaded subreaper.
void kill_descendants();

/// A pidfd. It always refers to the same process, even when another has taken its pid.
class ProcessHandle {
 public:
  ProcessHandle() = default;
  /// Empty if the process has gone, or the kernel is older than 5.3.
  explicit ProcessHandle(int pid);
  explicit operator bool() const { return static_cast<bool>(fd_); }

  /// Becomes readable when the process ends.
  int descriptor() const { return fd_.get(); }

  /// False, with errno set, if the signal is not allowed; signal 0 only tests that. A process that has
  /// ended is not a failure.
  bool signal(int number) const;

 private:
  Fd fd_;
};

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
