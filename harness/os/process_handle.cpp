#include "os/process_handle.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace stopdrill {

ProcessHandle::ProcessHandle(int pid) : fd_(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))) {}

bool ProcessHandle::signal(int number) const {
  return ::syscall(SYS_pidfd_send_signal, fd_.get(), number, nullptr, 0) == 0 || errno == ESRCH;
}

}  // namespace stopdrill
