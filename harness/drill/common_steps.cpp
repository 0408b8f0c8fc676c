#include "drill/common_steps.hpp"

namespace stopdrill {

void start_for(ServerDriver& server, HoldKind hold) {
  server.start(Hold::passes_a_proxy(hold) ? ProxyUse::as_configured : ProxyUse::never);
  server.direct().hang_up();
}

void signal_under_hold(ServerDriver& server, const std::vector<HoldKind>& holds,
                       Supervisor::ExitOptions options) {
  start_for(server, holds.front());
  server.reuse_a_connection();
  if (!server.succeeded(server.stage_for_stop({holds, server.scenario.concurrency}))) return;
  server.signal();
  server.keep_sending();
  server.await_end(std::move(options));
}

void signal_during_jobs(WorkerDriver& worker, const Supervisor::ExitOptions& options) {
  Lifetime& life = worker.life;
  // Each further attempt has four times the jobs, so that some are left waiting.
  worker.start(life.scenario.concurrency << (2 * life.spec.attempt));
  if (!worker.await_first_start() || !worker.await_jobs_in_flight()) return;
  // A hook may itself begin the drain, so jobs are in flight before it. If it takes time, they may have
  // ended.
  life.supervisor().run_hook({});
  if (life.scenario.pre_stop.acts()) worker.await_a_job_in_flight();
  life.supervisor().signal();
  life.await_exit(options);
  worker.close_unfinished();
  life.check_cleanup();
  worker.recover();
}

bool has_slow_route(const History& history) {
  return std::ranges::any_of(history.requests, [](const Work& work) {
    return work.ending == Outcome::completed && work.ended - work.sent >= threshold::catchable;
  });
}

}  // namespace stopdrill
