#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <string_view>

namespace stopdrill {

/// A signal by its Linux number; any number may be held.
enum class Signal : int {
  hup = SIGHUP,
  interrupt = SIGINT,
  quit = SIGQUIT,
  kill = SIGKILL,
  term = SIGTERM,
  cont = SIGCONT,
  stop = SIGSTOP,
};

/// Reads `TERM`, `sigterm`, `-TERM`, `15` or `RTMIN+3`.
std::optional<Signal> parse_signal(std::string_view text);

/// `TERM`, without the SIG.
std::string name_of(Signal signal);

}  // namespace stopdrill
