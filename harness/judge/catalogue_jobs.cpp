#include "judge/catalogue_entries.hpp"

namespace stopdrill {

std::vector<Entry> job_entries() {
  using enum Runtime;
  // clang-format off
  return {
    {FindingId::job_interrupted, Severity::error,
     "A job that had started was cut.",
     "The worker ended between a job's first step and its last, so the job is half done: a file uploaded, "
     "and no row written. The broker may deliver it again, which helps only if every step is safe to "
     "repeat. If you chose that, pass `--allow job-interrupted`.",
     {{unknown,
       "Its handler does not wait for running jobs, or gives them too little time.",
       "On the signal start no new job, finish and acknowledge the running ones, and then exit. Make the "
       "grace period longer than the longest job."},
      {go,
       "Jobs run under the signal's context, or main does not wait for them.",
       "Use that context only for fetching, and wait for jobs with a `sync.WaitGroup`."},
      {node, "",
       "In the signal handler stop fetching, await the running jobs, and only then exit."},
      {python,
       "The handler raises an exception inside the job, as `sys.exit` does, or the job runs in a daemon "
       "thread.",
       "Let the handler only set a flag, and check that flag between jobs."},
      {jvm,
       "No shutdown hook waits for the consumers, or one interrupts them with `shutdownNow`.",
       "In a hook stop fetching, then call `shutdown` and `awaitTermination` on the executor."},
      {ruby,
       "The signal raises an exception inside the job.",
       "Let the `trap` only set a flag, and check that flag between jobs."},
      {cpp, "",
       "Let the signal set a flag that is read between jobs, and join the workers before main returns."},
      behind_shell,
      behind_npm}},

    {FindingId::job_lost, Severity::error,
     "A job did not come back within `--recover`.",
     "A replacement worker was started, and this job never finished. Either the broker had already been "
     "told that it was done, or it holds the job until a visibility timeout ends. stopdrill does not "
     "watch beyond `--recover`: raise that if your timeout is longer.",
     {{unknown,
       "Jobs are acknowledged on receipt, or a job that was fetched but not started is not handed back.",
       "Acknowledge a job only after its last step. On the signal, run or hand back every job that was "
       "already fetched."}}},

    {FindingId::job_repeated, Severity::error,
     "A job finished twice.",
     "The worker finished the job, but its acknowledgement did not count, so the broker gave the job to "
     "the next worker. ActiveMQ hands a job on as soon as its consumer unsubscribes, and ignores the late "
     "ACK in silence.",
     {{unknown,
       "It unsubscribes or disconnects before it has acknowledged its running jobs.",
       "Start no new job, stay subscribed, finish, acknowledge, and disconnect with a receipt."},
      {go,
       "The acknowledgement uses the signal's context, which is cancelled by then, or the connection "
       "closes first.",
       "Acknowledge under a context of its own, and close the connection after the last job."},
      {node,
       "The channel is closed, or `process.exit` runs, before the acknowledgement is written.",
       "Await the jobs, then await the closing of the channel, and then exit."},
      {python, "",
       "Close the connection after the last acknowledgement."},
      {jvm,
       "The session or consumer is closed before the acknowledgement or the commit.",
       "Acknowledge or commit before closing it."},
      {ruby, "",
       "Wait for the running jobs and their acknowledgements before closing the channel."}}},

    {FindingId::still_fetching, Severity::warning,
     "Every waiting job was started after the signal.",
     "The worker stops only when it runs out of work. That looks clean on a short queue. On a deep one it "
     "is still busy when the grace period ends, and is killed in the middle of a job.",
     {{unknown,
       "The fetch loop does not look at the signal, or it works off all that it has prefetched.",
       "Check for the signal before each job, and hand the unstarted ones back."},
      {go,
       "`select` picks at random among ready cases, or the loop ranges over the deliveries.",
       "Check `ctx.Err` before starting each job."},
      {node, "",
       "Set a flag in the signal handler, and check it before starting each job."},
      {python, "",
       "Set a flag in the signal handler, and check it before starting each job."},
      {jvm,
       "`ExecutorService.shutdown` still runs every queued task.",
       "Fetch a job only when a thread is free, and stop the consumer first."},
      {ruby, "",
       "Set a flag in the `trap`, and check it before each fetch."},
      {cpp, "",
       "Check a stop flag before starting each job, even if one has been delivered."}}},
  };
  // clang-format on
}

}  // namespace stopdrill
