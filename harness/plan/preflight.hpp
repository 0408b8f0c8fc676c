#pragma once

#include "history/observer.hpp"
#include "target/target.hpp"

namespace stopdrill {

/// Before anything starts: throws if something is missing, and announces requests that may change state.
void preflight(const Scenario& scenario, const Target& target, Observer& observer);

}  // namespace stopdrill
