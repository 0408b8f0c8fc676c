#pragma once

#include <string>
#include <utility>

namespace stopdrill {

/// An owned file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

/// Throws a cannot-run Error: "cannot WHAT: " and the text of errno.
[[noreturn]] void fail_to(const std::string& what);

/// Owns the result of a call that makes a descriptor, or fails to do `what`.
Fd checked(int fd, const std::string& what);

/// Up to `most` bytes of a file; empty if it cannot be read, as when a process under /proc has gone.
std::string read_start(const std::string& path, std::size_t most = std::string::npos);

/// This process's soft limit.
std::size_t descriptor_limit();
/// Raises that to the hard one.
void raise_descriptor_limit();

/// Grows the kernel's descriptor table now. Once there are threads, each doubling takes 10 ms or more.
void reserve_descriptors(std::size_t count);

}  // namespace stopdrill
