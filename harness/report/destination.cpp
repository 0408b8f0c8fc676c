#include "report/outputs.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <random>
#include <system_error>

#include "os/fd.hpp"

namespace stopdrill {
namespace {

namespace fs = std::filesystem;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

bool names_descriptor(const std::string& path, int descriptor) {
  struct stat named = {}, open = {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &open) == 0 && named.st_dev == open.st_dev &&
         named.st_ino == open.st_ino;
}

/// A device or a pipe is written to, never replaced.
bool is_stream(const std::string& path) { return fs::is_other(fs::status(path)); }

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// The next version of a file. It has no name until it is complete, so even SIGKILL leaves no part of it.
class Draft {
 public:
  Draft(const std::string& path, mode_t mode)
      : final_(fs::weakly_canonical(fs::absolute(path))),
        temporary_(final_.parent_path() / fmt::format(".stopdrill-{:08x}", std::random_device()())) {
    if (fs::is_directory(final_)) throw std::system_error(std::make_error_code(std::errc::is_a_directory));
    if (fs::exists(final_)) require(access(final_.c_str(), W_OK) == 0);
    file_ = Fd(open(final_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    // Network and some overlay file systems have no nameless files.
    named_ = !file_ && errno == EOPNOTSUPP;
    if (named_) file_ = Fd(open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
    require(file_.get() >= 0);
  }

  ~Draft() {
    if (named_) unlink(temporary_.c_str());
  }

  void publish(std::string_view text, mode_t added) {
    if (struct stat old{}; stat(final_.c_str(), &old) == 0) fchmod(file_.get(), old.st_mode | added);
    require(write_all(file_.get(), text));
    // A network file system reports a full disk only on close.
    require(close(dup(file_.get())) == 0);
    if (!named_) {
      const std::string self = fmt::format("/proc/self/fd/{}", file_.get());
      require(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0);
      named_ = true;
    }
    fs::rename(temporary_, final_);
    named_ = false;
  }

 private:
  fs::path final_;
  fs::path temporary_;
  Fd file_;
  bool named_ = false;
};

}  // namespace

bool is_terminal(int descriptor) { return isatty(descriptor) && variable("TERM") != "dumb"; }

bool takes_colour(int descriptor) { return is_terminal(descriptor) && variable("NO_COLOR").empty(); }

bool is_stdout(const std::string& path) { return path == "-" || names_descriptor(path, STDOUT_FILENO); }

void check_writable(const std::string& path) {
  if (is_stdout(path) || names_descriptor(path, STDERR_FILENO)) return;
  // Opening a pipe would wait for its reader, and closing it would end the reader's input.
  if (is_stream(path)) return require(access(path.c_str(), W_OK) == 0);
  const Draft trial(path, 0600);
}

void write_whole(const std::string& path, std::string_view text, bool executable) {
  // Through our own descriptors, since the shell may have pointed them at a file to append to.
  if (is_stdout(path)) return require(write_all(STDOUT_FILENO, text));
  if (names_descriptor(path, STDERR_FILENO)) return require(write_all(STDERR_FILENO, text));
  if (!is_stream(path)) return Draft(path, executable ? 0777 : 0666).publish(text, executable ? S_IXUSR : 0);
  const Fd stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  require(stream && write_all(stream.get(), text));
}

bool write_all(int descriptor, std::string_view text) {
  // Blocked rather than ignored: the disposition belongs to the whole process.
  sigset_t fatal, before;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &fatal, &before);
  int error = 0;
  while (!text.empty() && error == 0) {
    if (const ssize_t count = write(descriptor, text.data(), text.size()); count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {
      pollfd room{.fd = descriptor, .events = POLLOUT};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (const timespec now{}; error != 0) sigtimedwait(&fatal, nullptr, &now);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = error;
  return error == 0;
}

}  // namespace stopdrill
