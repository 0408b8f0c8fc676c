// Signals with jobs running and more waiting, then lets a replacement empty the queue.
#include "drill/common_steps.hpp"

namespace stopdrill::drills {

extern const Drill jobs{
    .name = DrillName::jobs,
    .by_default = always,
    .follows_at = true,
    .on_worker = [](WorkerDriver& worker) { signal_during_jobs(worker); },
};

}  // namespace stopdrill::drills
