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
       "It has no handler for the signal, or does not wait for running jobs.",
       "On the signal start no new job, finish and acknowledge the running ones, and then exit. Make the "
       "grace period longer than the longest job."},
      {go,
       "Jobs run under the signal's context, or main does not wait for them.",
       "Use that context only for fetching, and wait for jobs with a `sync.WaitGroup`."},
      {node, "",
       "Await the worker's own stop in the signal handler, such as BullMQ's `worker.close`."},
      {python,
       "Celery cuts jobs under `-P solo`, on a second TERM, and when its whole group is signalled. RQ "
       "does on a second TERM, or if its child is signalled.",
       "Send one TERM to the main process only (`KillMode=mixed` under systemd), and use Celery's prefork "
       "or threads pool."},
      {jvm,
       "No shutdown hook waits for the consumers, or one interrupts them with `shutdownNow`.",
       "In a hook stop fetching, then call `shutdown` and `awaitTermination` on the executor."},
      {ruby,
       "Sidekiq cuts and requeues the jobs that outlast its timeout, 25 s by default.",
       "Set `-t` above the longest job, and the grace period above that."},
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
       "Jobs are acknowledged on receipt, or prefetched jobs are not handed back.",
       "Acknowledge a job only after its last step, and keep the prefetch small."},
      {go, "",
       "Consume with `autoAck` off, and call `Ack` after the work."},
      {node, "",
       "Consume with `noAck` off, and call `ack` after the work."},
      {python,
       "Celery acknowledges a job before it runs it. RQ moves a cut job to its failed registry.",
       "In Celery set `task_acks_late` and `task_reject_on_worker_lost`; with Redis, a killed worker's "
       "jobs return only after `visibility_timeout`. In RQ enqueue with `Retry`."},
      {jvm, "",
       "Use `CLIENT_ACKNOWLEDGE` or a transaction, and commit Kafka offsets only after the work."},
      {ruby,
       "Sidekiq's basic fetch takes a job out of Redis, so SIGKILL loses it.",
       "Keep `-t` below the grace period, so that it has time to requeue; or use a reliable fetch."},
      {cpp, "",
       "With STOMP subscribe with `ack:client-individual`, and send ACK after the work."}}},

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
       "Close the connection after the last acknowledgement. In Celery keep `visibility_timeout` above "
       "the longest job."},
      {jvm,
       "The session or consumer is closed before the acknowledgement or the commit.",
       "Acknowledge, or call `commitSync`, before closing it."},
      {ruby, "",
       "Wait for the running jobs and their acknowledgements before closing the channel."},
      {cpp, "",
       "With STOMP send ACK before any UNSUBSCRIBE, then DISCONNECT with a `receipt`, and wait for that."}}},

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
      {python,
       "Celery's threads pool runs all that it has prefetched.",
       "Set `worker_prefetch_multiplier` to 1, or use the prefork pool."},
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
