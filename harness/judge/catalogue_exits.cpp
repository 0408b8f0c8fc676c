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
       "It ignores the signal, or waits without limit for a request, a stream or an idle connection.",
       "Handle the signal, close idle connections, end streams, and give the drain a deadline inside the "
       "grace period."},
      {go,
       "The signal is caught and never acted on, or the drain has no deadline. gRPC's `GracefulStop` "
       "waits for ever on a stream such as a health Watch.",
       "Give `server.Shutdown` a context with a timeout. Follow `GracefulStop` with `Stop` on a timer."},
      {node,
       "A connection, a timer or a pool keeps the event loop alive; or node is PID 1, with no handler for "
       "the signal.",
       "On the signal call `server.close`, exit in its callback, and call `closeAllConnections` at a "
       "deadline."},
      {python,
       "A stream, a silent connection or a thread holds it; or it is PID 1, with no handler for the "
       "signal. gunicorn waits 30 s by default, and uvicorn for ever.",
       "Set gunicorn's `--graceful-timeout` or uvicorn's `--timeout-graceful-shutdown` below the grace "
       "period, and end streams on the signal."},
      {jvm,
       "A shutdown hook blocks. Spring waits 30 s for each phase by default.",
       "Give each wait in a hook a timeout, and set `spring.lifecycle.timeout-per-shutdown-phase` below "
       "the grace period."},
      {ruby,
       "By default Puma waits for ever for its threads.",
       "Set `force_shutdown_after` and `worker_shutdown_timeout` a few seconds below the grace period."},
      {cpp,
       "A pending read, timer or work guard keeps `io_context::run` going; or it is PID 1, with no "
       "handler for the signal.",
       "Wait on a `signal_set`, cancel idle reads and timers, and call `io_context::stop` at a deadline."},
      {nginx,
       "On QUIT nginx waits for every open request and stream, and for silent connections too.",
       "Set `worker_shutdown_timeout` below the grace period."},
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
       "Call `closeAllConnections` on a timer inside the budget, and exit in the callback of "
       "`server.close`."},
      {python, "",
       "Set gunicorn's `--graceful-timeout` or uvicorn's `--timeout-graceful-shutdown` inside the budget."},
      {jvm, "",
       "Set `spring.lifecycle.timeout-per-shutdown-phase`, and each `awaitTermination`, inside the "
       "budget."},
      {ruby, "",
       "Set Puma's `force_shutdown_after` inside the budget."},
      {cpp, "",
       "Start a timer on the signal that calls `io_context::stop` inside the budget."}}},

    {FindingId::slow_exit, Severity::warning,
     "It lingered for over 3 s with no work left.",
     "Nothing was lost, but each instance of a rolling deploy waits this long, and under a shorter grace "
     "period it would be killed.",
     {{unknown,
       "It waits for an idle connection to time out, or sleeps for a fixed time.",
       "Close idle connections on the signal, and exit when the last request ends."},
      {go,
       "`Shutdown` waits about 5 s for a connection that has sent nothing; or main sleeps for a fixed "
       "time.",
       "Set a short `ReadHeaderTimeout`, and return as soon as `Shutdown` does."},
      {node,
       "A connection that was busy at `server.close` stays open until its keep-alive timeout.",
       "Send `Connection: close` while draining, or call `closeIdleConnections` as each response ends."},
      {python,
       "A worker waits for a silent or keep-alive connection, or a thread is still running.",
       "Lower gunicorn's `--graceful-timeout`, and tell background threads to stop with an `Event`."},
      {jvm,
       "A hook waits out a fixed delay, or awaits an executor that was never shut down.",
       "Call `shutdown` before `awaitTermination`, and remove fixed sleeps."},
      {ruby,
       "An `at_exit` block waits for a background thread that is asleep.",
       "Wake such threads, by closing their `Queue`, before joining them."},
      {cpp,
       "A timer or an idle read keeps `io_context::run` going.",
       "Cancel them on the signal, and cancel the deadline when the last request ends."},
      {nginx,
       "On QUIT nginx waits for a silent connection until `client_header_timeout`.",
       "Set `worker_shutdown_timeout`."}}},

    {FindingId::cleanup_failed, Severity::error,
     "An `--expect-log` or `--after` check failed.",
     "A clean stop must leave things behind: a flushed buffer, a released lock, no entry in the service "
     "registry. Clients see none of this. Order matters too: a heartbeat that still runs will register "
     "the instance again.",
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
       "An unhandled TERM skips `finally` and `atexit`.",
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
