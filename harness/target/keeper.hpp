#pragma once

#include "os/loop.hpp"

// A keeper is the parent and subreaper of one child, so that child's whole tree stays below it,
// daemons and orphans included. On a kernel without subreapers, such as an older gVisor, it finds orphans
// by the child's session instead, and misses those that start a session of their own.
namespace stopdrill {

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
