// Sends the signal a second time while work is in flight, as some platforms and impatient people do.
#include "drill/server_driver.hpp"
#include "drill/worker_driver.hpp"

namespace stopdrill::drills {
namespace {

Supervisor::ExitOptions two_signals(const Lifetime& life) {
  return {.schedule = {{life.spec.signal}, {life.spec.signal, threshold::second_signal}}};
}

void on_server(ServerDriver& server) {
  server.signal_under_hold({HoldKind::none, HoldKind::dependency, HoldKind::body, HoldKind::head},
                           two_signals(server.life));
}

}  // namespace

extern const Drill twice{
    .name = DrillName::twice,
    .traits = {.repeats_signal = true},
    .follows_at = true,
    .on_server = on_server,
    .on_worker = [](WorkerDriver& worker) { worker.signal_during_jobs(two_signals(worker.life)); },
};

}  // namespace stopdrill::drills
