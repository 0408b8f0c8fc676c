#pragma once

#include <boost/describe/class.hpp>
#include <string>
#include <vector>

#include "text/names.hpp"
#include "text/signal.hpp"

namespace stopdrill {

BOOST_DEFINE_ENUM_CLASS(Runtime, unknown, go, node, python, jvm, ruby, cpp, nginx, shell, npm, init)

struct Process {
  int pid = 0;  ///< As the target sees it: 1 for the first of a container.
  std::string command;
  Runtime runtime = Runtime::unknown;
  bool handles_signal = false;  ///< It catches or blocks the drill's signal.
  bool stopped = false;

  /// Whether it only starts the program that does the work.
  bool is_wrapper() const;
  /// Whether its author surely handles the signal. Some runtimes catch it anyway, only to raise it again.
  bool has_own_handler(Signal signal) const;
};
BOOST_DESCRIBE_STRUCT(Process, (), (pid, command, runtime, handles_signal, stopped))

/// The first process that is not just a wrapper; null if there is none at all.
const Process* server_in(const std::vector<Process>& tree);

}  // namespace stopdrill
