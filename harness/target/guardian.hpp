#pragma once

#include <optional>
#include <string>

#include "os/fd.hpp"
#include "os/loop.hpp"

namespace stopdrill {

/// What the guardian is to remove if the harness does not.
enum class CleanupKind : char { folder, container, container_being_created };

/// A small process in a session of its own. It starts every child for us, and when the harness ends, by
/// SIGKILL too, it ends them and removes what is left. Any thread may use it.
class Guardian {
 public:
  /// Forks, so there must be no other thread yet. Children get the limits that hold now.
  Guardian();
  Guardian(const Guardian&) = delete;
  /// Returns once everything is gone, unless `finish` gave up.
  ~Guardian();

  /// Tells it to clean up, and waits until it has, or until `give_up` holds. It then finishes alone.
  void finish(Loop& loop, const std::function<bool()>& give_up);

  /// Asks it to start a keeper; see `run_keeper` for the three descriptors.
  void start_keeper(int command, int output, int channel) const;

  /// Keeps a folder or a container on the guardian's list while it lives. Make it before the thing itself.
  class Entry {
   public:
    Entry(const Guardian& guardian, CleanupKind kind, const std::string& name);
    Entry(const Entry&) = delete;
    ~Entry();

    /// We could not remove the thing, so it stays on the list.
    void leave_to_guardian() { left_ = true; }

   private:
    const Guardian& guardian_;
    std::string message_;
    bool left_ = false;
  };

 private:
  Fd socket_;
  int pid_ = 0;
};

/// A private folder, made when its path is first asked for.
class TempFolder {
 public:
  explicit TempFolder(const Guardian& guardian) : guardian_(guardian) {}
  ~TempFolder();
  const std::string& path();
  bool exists() const { return entry_.has_value(); }
  bool holds(const std::string& file) const { return exists() && file.starts_with(path_); }

 private:
  const Guardian& guardian_;
  std::string path_;
  std::optional<Guardian::Entry> entry_;
};

// A keeper is the parent and subreaper of one child, so that child's whole tree stays below it,
// daemons and orphans included. On a kernel without subreapers, such as an older gVisor, it finds orphans
// by the child's session instead, and misses those that start a session of their own.

/// What a keeper sends to the harness. When the tree is gone it sends `finished`, and closes the socket.
struct KeeperMessage {
  enum Kind { started, failed, exited, finished } kind = failed;
  int value = 0;  ///< The child's pid, an errno, or a wait status.
  int keeper = 0;
  bool subreaper = true;  ///< In the `started` message.
  Instant at;
};

/// Becomes a keeper. `command` is a file of NUL-ended words: the folder, the number of arguments, the
/// program, its arguments, its environment. The child writes to `output`. When the other end of `channel`
/// stops writing, the tree is killed.
[[noreturn]] void run_keeper(int command, int output, int channel);

}  // namespace stopdrill
