#pragma once

#include "drill/server_driver.hpp"
#include "drill/worker_driver.hpp"
#include "history/thresholds.hpp"

namespace stopdrill {

/// Starts the target for requests under this hold: with no proxy, if a proxy would defeat the hold.
void start_for(ServerDriver& server, HoldKind hold);

/// Starts the target, signals while requests are under the first of these holds that works, and waits for the
/// end.
void signal_under_hold(ServerDriver& server, const std::vector<HoldKind>& holds,
                       Supervisor::ExitOptions options = {});

/// Starts the worker, signals with jobs running and more waiting, then lets a replacement empty the queue.
void signal_during_jobs(WorkerDriver& worker, const Supervisor::ExitOptions& options = {});

/// Whether its route is slow enough to be caught in flight, unless the machine is busy.
bool has_slow_route(const History& history);

/// For `Drill::obstacle` and `Drill::suits`.
inline const char* unless_http1(const Scenario& scenario) {
  return scenario.is_http1() ? "" : "works only with http and https";
}
inline bool responses_end(const Situation& situation) { return !situation.prior.endless; }

}  // namespace stopdrill
