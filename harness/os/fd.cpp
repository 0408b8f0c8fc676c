#include "os/fd.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "text/error.hpp"

namespace stopdrill {

Fd::~Fd() {
  if (fd_ >= 0) ::close(fd_);
}

void fail_to(const std::string& what) {
  const int cause = errno;
  throw cannot_run("cannot " + what + ": " + std::generic_category().message(cause) +
                   (cause == EMFILE ? ". Raise the hard limit (ulimit -Hn), or lower -c or --jobs" : ""));
}

Fd checked(int fd, const std::string& what) {
  if (fd < 0) fail_to(what);
  return Fd(fd);
}

std::string read_start(const std::string& path, std::size_t most) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == EMFILE) fail_to("read " + path);
  std::string text;
  std::array<char, 16384> buffer;
  while (file && text.size() < most) {
    const ssize_t got = ::read(file.get(), buffer.data(), std::min(buffer.size(), most - text.size()));
    if (got <= 0) break;
    text.append(buffer.data(), static_cast<std::size_t>(got));
  }
  return text;
}

std::size_t descriptor_limit() { return static_cast<std::size_t>(::sysconf(_SC_OPEN_MAX)); }

void raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

void reserve_descriptors(std::size_t count) {
  const Fd any(::open("/", O_PATH | O_CLOEXEC));
  const Fd high(::fcntl(any.get(), F_DUPFD_CLOEXEC, static_cast<int>(count) - 1));
}

}  // namespace stopdrill
