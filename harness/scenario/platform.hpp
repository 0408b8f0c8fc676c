#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "text/duration.hpp"
#include "text/signal.hpp"

namespace stopdrill {

/// Who gets a signal: the main process, or all of its process tree.
enum class Reach { main, tree };

/// How the time that a pre-stop hook takes is counted.
enum class HookTime {
  in_grace,   ///< It is taken from the grace period.
  own_grace,  ///< The hook has a grace period of its own, and another begins at the signal.
  unlimited,  ///< The supervisor waits for the hook, and the grace period begins at the signal.
};

/// How a supervisor stops its target.
struct Platform {
  std::string_view name;
  Signal signal = Signal::term;
  bool image_signal = false;  ///< An image gets its STOPSIGNAL, or else TERM.
  Reach signal_reach = Reach::main;
  Duration grace = 10s;       ///< The time until SIGKILL.
  Duration least_grace = 0s;  ///< From the signal to SIGKILL, however long the hook took.
  HookTime hook_time = HookTime::in_grace;
  Reach kill_reach = Reach::tree;
  std::optional<Duration> lag;  ///< How long its load balancer goes on routing, if it has one.
  bool repeats_signal = false;
  bool has_init = false;  ///< An image's command does not run as PID 1.
};

std::vector<std::string> platform_names();

/// For an unknown name, throws a bad-input Error that lists the names.
const Platform& platform_named(std::string_view name);

}  // namespace stopdrill
