#include "target/guardian.hpp"

// Boost would otherwise fail to start anything on a kernel without pidfd_open, such as gVisor.
#define BOOST_PROCESS_V2_DISABLE_PIDFD_OPEN

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/process/v2/process.hpp>
#include <csignal>

#include "os/processes.hpp"

namespace stopdrill {
namespace {

/// A Boost.Process initializer. The library's own do not link header-only in 1.81, lose one of two streams
/// on one pipe, and leave ignored and blocked signals to the child.
struct CleanStart {
  const char* folder;
  const char* const* environment;
  int output;

  template <class Launcher, class... Rest>
  boost::system::error_code on_setup(Launcher& launcher, Rest&&...) {
    launcher.env = environment;
    return {};
  }

  template <class... Any>
  boost::system::error_code on_exec_setup(Any&&...) {
    ::setsid();
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int number = 1; number < NSIG; ++number) ::signal(number, SIG_DFL);
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    if (::dup2(output, STDOUT_FILENO) < 0 || ::dup2(output, STDERR_FILENO) < 0 ||
        (*folder && ::chdir(folder) != 0))
      return {errno, boost::system::system_category()};
    // 1.81 leaks descriptors, its own among them; all that a keeper has are below this.
    for (int fd = 3; fd < 64; ++fd) ::fcntl(fd, F_SETFD, FD_CLOEXEC);
    return {};
  }

  /// 1.81 would run the harness's exit handlers in the child.
  template <class... Any>
  void on_exec_error(Any&&...) {
    ::_exit(127);
  }
};

KeeperMessage launch(int command, int output) {
  struct stat file {};
  ::fstat(command, &file);
  std::string text(static_cast<std::size_t>(file.st_size), '\0');
  if (::pread(command, text.data(), text.size(), 0) < 0) return {KeeperMessage::failed, errno};
  std::vector<const char*> words;
  for (std::size_t at = 0; at < text.size(); at = text.find('\0', at) + 1) words.push_back(&text[at]);
  words.push_back(nullptr);

  const auto environment = words.begin() + 3 + std::stoi(words[1]);
  const std::vector<std::string> arguments(words.begin() + 3, environment);
  boost::asio::io_context io;
  boost::system::error_code error;
  auto child = boost::process::v2::default_process_launcher()(io.get_executor(), error, words[2], arguments,
                                                              CleanStart{words[0], &*environment, output});
  if (error) return {KeeperMessage::failed, error.value()};
  const int pid = child.id();
  child.detach();
  return {KeeperMessage::started, pid};
}

void send_message(int channel, KeeperMessage message) {
  message.keeper = ::getpid();
  message.at = Clock::now();
  ::send(channel, &message, sizeof message, MSG_NOSIGNAL);
}

/// Returns when no descendant is left, or the harness hangs up.
void reap(int child, int channel) {
  sigset_t deaths;
  ::sigemptyset(&deaths);
  ::sigaddset(&deaths, SIGCHLD);
  std::array<pollfd, 2> sources{{{channel, POLLIN, 0}, {::signalfd(-1, &deaths, 0), POLLIN, 0}}};
  for (;;) {
    int status = 0;
    const int pid = ::waitpid(-1, &status, WNOHANG);
    if (pid < 0) return;
    if (pid == child) send_message(channel, {KeeperMessage::exited, status});
    if (pid > 0) continue;
    signalfd_siginfo death{};
    if (::poll(sources.data(), sources.size(), -1) < 0) continue;
    if (sources[0].revents || ::read(sources[1].fd, &death, sizeof death) < 0) return;
  }
}

/// Returns when the session is empty. Kills what is in it once the harness hangs up.
void await_session(int session, int channel) {
  pollfd hang_up{channel, POLLIN, 0};
  for (auto left = members_of_session(session); !left.empty(); left = members_of_session(session)) {
    constexpr int milliseconds = 10;
    if (::poll(&hang_up, 1, milliseconds) <= 0) continue;
    int killed = 0;
    for (const int pid : left) killed += ::kill(pid, SIGKILL) == 0;
    if (killed == 0) return;
  }
}

}  // namespace

void run_keeper(int command, int output, int channel) {
  ::prctl(PR_SET_NAME, "drill-keeper");
  const bool subreaper = ::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
  KeeperMessage message;
  try {
    message = launch(command, output);
  } catch (const boost::system::system_error& error) {
    message = {KeeperMessage::failed, error.code().value()};
  }
  ::close(output);
  message.subreaper = subreaper;
  send_message(channel, message);
  if (message.kind == KeeperMessage::started) {
    reap(message.value, channel);
    if (!subreaper) await_session(message.value, channel);
  }
  kill_descendants();
  send_message(channel, {KeeperMessage::finished});
  ::_exit(0);
}

}  // namespace stopdrill
