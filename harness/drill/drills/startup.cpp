// Signals halfway through the time that the target took to be ready, or at --at.
#include "drill/server_driver.hpp"
#include "drill/worker_driver.hpp"

namespace stopdrill::drills {
namespace {

void steps(Lifetime& life, bool serves) {
  life.prepare();
  life.start(serves);
  life.pause("the middle of its start", life.spec.at.value_or(life.prior.start_time / 2));
  life.record_processes();
  life.supervisor().signal();
  life.await_exit();
}

}  // namespace

extern const Drill startup{
    .name = DrillName::startup,
    .traits = {.exit_only = true, .during_start = true},
    .needs_baseline = true,
    .follows_at = true,
    .on_server = [](ServerDriver& server) { steps(server.life, true); },
    .on_worker = [](WorkerDriver& worker) { steps(worker.life, false); },
};

}  // namespace stopdrill::drills
