#include "drill/drill.hpp"

#include "drill/server_driver.hpp"
#include "drill/worker_driver.hpp"
#include "history/thresholds.hpp"

namespace stopdrill {

namespace drills {
extern const Drill jobs, quiet, handler, routing, keepalive, head, frozen, silent, twice, rollout, reload,
    dependency, upload, download, stuck, startup, control;
}  // namespace drills

std::span<const Drill* const> all_drills() {
  using namespace drills;
  static constexpr std::array all{&jobs,   &quiet,    &handler, &routing, &keepalive, &head,
                                  &frozen, &silent,   &twice,   &rollout, &reload,    &dependency,
                                  &upload, &download, &stuck,   &startup, &control};
  return all;
}

const Drill& drill_named(DrillName name) { return **std::ranges::find(all_drills(), name, &Drill::name); }

std::string obstacle_to(DrillName name, const Scenario& scenario) {
  const Drill& drill = drill_named(name);
  if (scenario.is_worker())
    return drill.on_worker ? "" : "sends requests, but --enqueue makes the target a worker";
  return drill.on_server ? drill.obstacle(scenario)
                         : "needs a worker: give --enqueue, --job-started and --job-done";
}

bool Situation::has_time_for_longer_work(Duration other) const {
  const Duration needed = other + prior.idle_exit + scenario.hold_time() + prior.quickest;
  return needed + threshold::brief_step < scenario.grace_after_hook(scenario.pre_stop.sleep);
}

void run_drill(Lifetime& life) {
  const Drill& drill = drill_named(life.spec.name);
  life.recorder.history.traits = drill.traits;
  if (life.scenario.is_worker()) {
    WorkerDriver worker(life);
    drill.on_worker(worker);
    worker.close_unfinished();
  } else {
    ServerDriver server(life);
    drill.on_server(server);
    server.record();
  }
}

bool has_slow_route(const History& history) {
  return std::ranges::any_of(history.requests, [](const Work& work) {
    return work.ending == Outcome::completed && work.ended - work.sent >= threshold::catchable;
  });
}

}  // namespace stopdrill
