// Signals with jobs running and more waiting, then lets a replacement empty the queue.
#include "drill/worker_driver.hpp"

namespace stopdrill::drills {

extern const Drill jobs{
    .name = DrillName::jobs,
    .by_default = always,
    .follows_at = true,
    .on_worker = [](WorkerDriver& worker) { worker.signal_during_jobs(); },
};

}  // namespace stopdrill::drills
