#include "judge/catalogue_entries.hpp"

namespace stopdrill {

std::vector<Entry> exit_entries() {
  using enum Runtime;
  // clang-format off
  return {
    {FindingId::killed, Severity::error,
     "It was still running when the grace period ended.",
     "The platform then sends SIGKILL, which cannot be caught: work in flight is lost, no clean-up runs, "
     "and the status is 137. Every deploy also waits out the whole grace period. Either the signal never "
     "took effect, or the drain waits for something that does not end. PID 1 of a container ignores any "
     "signal for which it has no handler.",
     {{unknown,
       "It waits with no limit for work, a connection or its own clean-up.",
       "On the signal take no new work, close idle connections, and give the drain a deadline inside the "
       "grace period."},
      {go,
       "The drain has no deadline, or main waits for a goroutine that was never told to stop.",
       "Give `server.Shutdown` a context with a timeout, and cancel background work after it."},
      {node,
       "A connection, a timer or a pool keeps the event loop alive.",
       "Send `Connection: close` while stopping, and exit after the last response. At a deadline call "
       "`closeAllConnections`, and exit."},
      {python,
       "A request, a connection or a thread that is not a daemon holds it.",
       "Give the drain a deadline inside the grace period, and tell background threads to stop with an "
       "`Event`."},
      {jvm,
       "A shutdown hook blocks.",
       "Give each wait in a hook a timeout inside the grace period."},
      {ruby,
       "It joins a thread that never ends, or an `at_exit` block waits.",
       "Give each `join` a timeout inside the grace period."},
      {cpp,
       "A pending read, timer or work guard keeps `io_context::run` going.",
       "Wait on a `signal_set`, cancel idle reads and timers, and call `io_context::stop` at a deadline."},
      behind_shell,
      behind_npm}},

    {FindingId::crashed, Severity::error,
     "It ended with an abnormal exit status or signal.",
     "Status 0, death by the signal that was sent, and 128 plus that signal are all normal. Anything else "
     "means that the shutdown path failed. What came after the failure did not run, and supervisors "
     "count the stop as an error.",
     {{unknown,
       "The shutdown path raises an error, or takes the closing of its own listener for one.",
       "Read its last output. Expect the error from a closed listener, and exit 0 after a clean drain."},
      {go,
       "`log.Fatal` or `panic` gets the `http.ErrServerClosed` that `ListenAndServe` returns when "
       "`Shutdown` begins.",
       "Ignore that error with `errors.Is(err, http.ErrServerClosed)`, and wait for `Shutdown`."},
      {node,
       "The handler throws or leaves a promise rejected, perhaps by closing something twice.",
       "Let the handler run only once, and catch the errors of each step."},
      {python,
       "An exception, often `CancelledError`, escapes during shutdown.",
       "Catch it at the top level, and await the tasks that you cancel."},
      {jvm,
       "Code calls `System.exit` or `Runtime.halt` with an error status, or native code crashes during "
       "shutdown.",
       "Let the hooks return. The JVM then exits 143, which is normal."},
      {ruby,
       "A `trap` block takes a lock, as a logger does, which raises `ThreadError`.",
       "In the `trap` only set a flag or write to a pipe, and do the work in a thread."},
      {cpp,
       "An exception escapes from a cancelled accept, a joinable thread is destroyed, or statics are "
       "destroyed under running threads.",
       "Expect `operation_aborted`, and join every thread before main returns."}}},

    {FindingId::orphans, Severity::error,
     "Descendants that got no signal outlived the main process.",
     "The platform signals one process and takes its exit for the end. If that was a wrapper, the real "
     "server never hears of it. On a host it keeps the port, so the next version cannot start. In a "
     "container it is killed at once, with its requests.",
     {{unknown,
       "The main process exits without stopping its children.",
       "Replace a wrapper with `exec`. A real parent must pass the signal on, and wait for each child."},
      {go,
       "It is started by `go run`, or leaves children of `exec.Command` running.",
       "Run the built binary. Signal each child with `Process.Signal`, and `Wait` for it."},
      {node,
       "Children from `child_process` are not stopped with their parent.",
       "Call `child.kill` on each in the signal handler, and wait for its `exit` event."},
      {python,
       "Children from `subprocess`, `multiprocessing` or a reloader are not stopped when TERM ends their "
       "parent.",
       "Turn the reloader off. Call `terminate` on each child in a handler, and wait for it."},
      {jvm,
       "A build tool or a start script forks the real JVM, or children of `ProcessBuilder` are left "
       "running.",
       "Start it with `exec java -jar`. In a shutdown hook call `destroy` and `waitFor` on each child."},
      {ruby,
       "Children from `fork` or `spawn` are not stopped with their parent.",
       "Call `Process.kill` and `Process.wait` on each before the exit."},
      {cpp, "",
       "Send the signal to each child with `kill`, and `waitpid` for all of them."},
      behind_shell,
      behind_npm}},

    {FindingId::over_budget, Severity::error,
     "It exited later than `--max-exit`.",
     "The limit is your own: how long a deploy may wait for one instance. The time runs from the signal "
     "to the exit, so it includes the longest request in flight and any deliberate delay.",
     {{unknown,
       "A fixed wait, a long request or slow clean-up takes more than the budget.",
       "Find the gap in the timeline. Wait for events in place of fixed times, and give the drain a "
       "deadline."},
      {go, "",
       "Give `server.Shutdown` a context whose timeout is inside the budget."},
      {node, "",
       "Send `Connection: close` while stopping, and call `closeAllConnections` on a timer inside the "
       "budget."},
      {python, "",
       "Give each `join` or `wait_for` a timeout inside the budget."},
      {jvm, "",
       "Give each `awaitTermination` a timeout inside the budget."},
      {ruby, "",
       "Give each `join` a timeout inside the budget."},
      {cpp, "",
       "Start a timer on the signal that calls `io_context::stop` inside the budget."}}},

    {FindingId::slow_exit, Severity::warning,
     "It lingered for over 3 s with no work left.",
     "Nothing was lost, but each instance of a rolling deploy waits this long, and under a shorter grace "
     "period it would be killed.",
     {{unknown,
       "It waits for an idle connection to time out, or sleeps for a fixed time.",
       "On the signal close the connections that carry no request, and exit when the last work ends."},
      {go,
       "`Shutdown` waits about 5 s for a connection that has sent nothing; or main sleeps for a fixed "
       "time.",
       "Set a short `ReadHeaderTimeout`, and return as soon as `Shutdown` does."},
      {node,
       "A connection that was busy at `server.close` stays open until its keep-alive timeout.",
       node_drain},
      {python,
       "A worker waits for a silent or keep-alive connection, or a thread is still running.",
       "On the signal close the connections that carry no request, and tell background threads to stop with "
       "an `Event`."},
      {jvm,
       "A hook waits out a fixed delay, or awaits an executor that was never shut down.",
       "Close idle connections, call `shutdown` before `awaitTermination`, and remove fixed sleeps."},
      {ruby,
       "An `at_exit` block waits for a background thread that is asleep.",
       "Close idle connections. Wake sleeping threads, by closing their `Queue`, before joining them."},
      {cpp,
       "A timer or an idle read keeps `io_context::run` going.",
       "Cancel them on the signal, and cancel the deadline when the last request ends."}}},

    {FindingId::cleanup_failed, Severity::error,
     "An `--expect-log` or `--after` check failed, or it left its socket file behind.",
     "A clean stop must leave things in order: a flushed buffer, a released lock, no entry in the service "
     "registry, no socket file that keeps the next start from listening. Clients see none of this. Order "
     "matters too: a heartbeat that still runs will register the instance again.",
     {{unknown,
       "The clean-up did not run, was not awaited, or ran in the wrong order.",
       "Drain, stop background work, deregister, flush and close, in that order, and then exit."},
      {go,
       "Deferred calls do not run after `os.Exit`, `log.Fatal` or an uncaught signal.",
       "Catch the signal, and return from main."},
      {node,
       "`process.exit` does not wait for pending writes, and an `exit` listener cannot do asynchronous "
       "work.",
       "Await the clean-up in the signal handler, and exit after it."},
      {python,
       "`os._exit` skips `finally` and `atexit`, and daemon threads are not awaited.",
       "Clean up in the server's shutdown hook. In a plain script, handle TERM with `sys.exit`."},
      {jvm,
       "Shutdown hooks run at the same time, and the logger's own may end first.",
       "Clean up in one hook, and stop the logger last."},
      {ruby,
       "`exit!` skips `ensure` and `at_exit`.",
       "Use `exit`, and clean up in `at_exit`."},
      {cpp,
       "An unhandled signal runs no destructor, and `exit` none of a local object.",
       "Handle the signal, and return from main."},
      behind_shell,
      behind_npm}},
  };
  // clang-format on
}

}  // namespace stopdrill
