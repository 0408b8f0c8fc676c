#pragma once

#include "history/observer.hpp"
#include "os/process_limit.hpp"
#include "plan/scheduler.hpp"
#include "target/target.hpp"

namespace stopdrill {

/// What all the scenarios of a run share.
struct RunContext {
  const Guardian& guardian;
  Scheduler& scheduler;
  const ProcessLimit& process_limit;
  Observer& observer;
};

/// Runs one scenario's drills, each on a thread of its own, so that no drill's work shifts another's clock.
/// Returns when every instance has gone.
Recording run_scenario(const RunContext& context, const Scenario& scenario, Cancel& cancel);

/// Before anything starts: throws if something is missing, and announces requests that may change state.
void preflight(const Scenario& scenario, const Target& target, Observer& observer);

}  // namespace stopdrill
