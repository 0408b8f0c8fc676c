// Right for a parent of workers. Most supervisors signal only the process that they started, and take
// its exit for the end: so it passes the signal on, and is the last to leave.

#include <sys/wait.h>

#include <set>

#include "strategies/strategies.hpp"
#include "system/log.hpp"
#include "system/signals.hpp"
#include "system/socket.hpp"
#include "system/spawn.hpp"

namespace stopdrill::target {

int prefork(const Options& options) {
  catch_stop_signals();
  catch_signal(child_ended);
  Fd listener = open_listener(options);
  std::set<pid_t> workers;
  for (int i = 0; i < options.workers; ++i) workers.insert(spawn_server("drain", listener.get()));

  int failures = 0;
  while (!workers.empty()) {
    if (const Signal signal = wait_for_signal(); signal != child_ended) {
      listener = Fd();  // While any copy is open, clients queue up where nobody accepts.
      for (const pid_t worker : workers) kill(worker, static_cast<int>(signal));
    }
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (workers.erase(ended) == 0 || status == 0) continue;
      log("worker {} failed", ended);
      ++failures;
    }
  }
  log("all workers have exited");
  return failures == 0 ? 0 : 1;
}

}  // namespace stopdrill::target
