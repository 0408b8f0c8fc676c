#pragma once

#include <array>
#include <optional>

#include "text/signal.hpp"

// Caught signals go into a pipe, so that they are dealt with by ordinary code and not in a handler.
namespace stopdrill::target {

inline constexpr std::array stop_signals{Signal::interrupt, Signal::term, Signal::hup};
inline constexpr Signal child_ended{SIGCHLD};

/// Catches `signal` until the process ends: a repeat must not cut the shutdown short.
void catch_signal(Signal signal);

void catch_stop_signals();

/// Readable while a caught signal waits to be taken.
int signal_descriptor();

/// The oldest caught signal, if one is waiting. Logs it, unless it is CHLD.
std::optional<Signal> take_signal();

Signal wait_for_signal();

}  // namespace stopdrill::target
