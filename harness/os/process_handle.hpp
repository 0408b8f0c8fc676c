#pragma once

#include "os/fd.hpp"

namespace stopdrill {

/// A pidfd. It means the same process for ever, even when another has taken its pid.
class ProcessHandle {
 public:
  ProcessHandle() = default;
  /// Empty if the process has gone, or the kernel is older than 5.3.
  explicit ProcessHandle(int pid);
  explicit operator bool() const { return static_cast<bool>(fd_); }

  /// Becomes readable when the process ends.
  int descriptor() const { return fd_.get(); }

  /// False, with errno set, if the signal is not allowed; 0 only asks. A process that has ended is no
  /// failure.
  bool signal(int number) const;

 private:
  Fd fd_;
};

}  // namespace stopdrill
