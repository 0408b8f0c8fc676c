#pragma once

#include <string>
#include <vector>

#include "text/names.hpp"
#include "text/signal.hpp"

namespace stopdrill {

/// What a process runs on. The values from `aiohttp` on are programs that have their own advice, and appear
/// only in findings.
BOOST_DEFINE_ENUM_CLASS(Runtime, unknown, go, node, python, jvm, ruby, cpp, nginx, shell, npm, init, aiohttp,
                        apache, celery, grpc, gunicorn, haproxy, hypercorn, php_fpm, puma, rq, sidekiq,
                        spring, uvicorn, uwsgi)

/// The name as people write it: `Go`, `C++`, `nginx`.
std::string runtime_name(Runtime runtime);

struct Process {
  int pid = 0;  ///< As the target sees it: 1 for the first of a container.
  std::string command;
  Runtime runtime = Runtime::unknown;
  bool handles_signal = false;  ///< It catches or blocks the drill's signal.
  bool stopped = false;
  bool shares_listener = false;  ///< It holds a listener of the target, and is not the target's only process.
  bool calls_notify = false;     ///< A Go program that has called `signal.Notify`, for any signal.

  /// Whether it only starts the program that does the work.
  bool is_wrapper() const;
  /// Whether the program's own code handles the signal. Some runtimes catch it anyway, only to raise it
  /// again.
  bool has_own_handler(Signal signal) const;
};

/// The first process that is not just a wrapper; null if there is none at all.
const Process* server_in(const std::vector<Process>& tree);

/// The script, module or jar that an interpreter runs, or else the program itself. Without its folder.
std::string program_of(const Process& process);

/// `python3 app.py` or `nginx: worker`: the command without its options, which may be long.
std::string short_command(const Process& process);

/// `python3 app.py (pid 12)`, which tells workers with the same command apart.
std::string short_name(const Process& process);

}  // namespace stopdrill
