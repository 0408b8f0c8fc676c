#pragma once

#include "os/loop.hpp"

// A keeper is the parent and subreaper of one child, so that child's whole tree stays below it,
// daemons and orphans included.
namespace stopdrill {

/// What a keeper writes on its line. The line closes when the tree is gone.
struct KeeperNote {
  enum Kind { started, failed, exited } kind = failed;
  int value = 0;  ///< The child's pid, an errno, or a wait status.
  int keeper = 0;
  Instant at;
};

/// Becomes a keeper. `command` is a file of NUL-ended words: the folder, the number of arguments, the
/// program, its arguments, its environment. The child writes to `output`. When the other end of `line`
/// stops writing, the tree is killed.
[[noreturn]] void keep(int command, int output, int line);

}  // namespace stopdrill
