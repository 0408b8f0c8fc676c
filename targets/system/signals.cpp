#include "system/signals.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "os/fd.hpp"
#include "system/log.hpp"

namespace stopdrill::target {
namespace {

/// Never closed, since a signal may come at any moment.
const std::array<int, 2>& pipe_ends() {
  static const auto ends = [] {
    std::array<int, 2> made{};
    if (pipe2(made.data(), O_CLOEXEC | O_NONBLOCK) != 0) fail_to("make a pipe");
    return made;
  }();
  return ends;
}

void record(int number) {
  const int saved = errno;
  [[maybe_unused]] const auto written = write(pipe_ends()[1], &number, sizeof number);
  errno = saved;
}

}  // namespace

void catch_signal(Signal signal) {
  pipe_ends();  // The handler must not be the one to make it.
  const int number = static_cast<int>(signal);
  struct sigaction action {};
  action.sa_handler = record;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);

  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

void catch_stop_signals() {
  for (const Signal signal : stop_signals) catch_signal(signal);
}

int signal_descriptor() { return pipe_ends()[0]; }

std::optional<Signal> take_signal() {
  int number = 0;
  if (read(signal_descriptor(), &number, sizeof number) != sizeof number) return std::nullopt;
  const Signal signal{number};
  if (signal != child_ended) log("received SIG{}", name_of(signal));
  return signal;
}

Signal wait_for_signal() {
  while (true) {
    if (const auto signal = take_signal()) return *signal;
    pollfd readable{signal_descriptor(), POLLIN};
    poll(&readable, 1, -1);
  }
}

}  // namespace stopdrill::target
