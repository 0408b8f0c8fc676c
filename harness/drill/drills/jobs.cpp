#include "drill/drills.hpp"
#include "drill/worker.hpp"
#include "history/thresholds.hpp"

namespace stopdrill::drills {

/// Runs one job to its end, then signals the idle worker.
void quiet_worker(Lifetime& life) {
  WorkerDriver worker(life, 1);
  if (!worker.await_first_start() || !worker.await_first_end()) return;
  // Its acknowledgement follows the log line.
  life.pause("the worker to be idle", threshold::job_settling);
  life.pre_stop();
  life.signal();
  life.await_exit();
  life.check_cleanup();
}

/// Signals with jobs under way and more waiting, then lets a replacement empty the queue.
void jobs(Lifetime& life) {
  // Each further attempt has four times the jobs, so that some are left waiting.
  WorkerDriver worker(life, life.scenario.concurrency << (2 * life.order.attempt));
  if (!worker.await_first_start()) return;
  if (!worker.await_jobs_in_flight()) return;
  // A hook may itself begin the drain, so jobs are in flight before it. If it takes time, they may have
  // ended.
  life.pre_stop();
  if (life.hook_took() > life.scenario.pre_stop.sleep) worker.await_a_job_in_flight();
  life.signal();
  life.await_exit();
  worker.close_unfinished();
  life.check_cleanup();
  worker.recover();
}

}  // namespace stopdrill::drills
