#pragma once

#include "scenario/scenario.hpp"

namespace stopdrill {

/// Whether instances of the scenario leave each other's state alone, as far as its options show.
bool has_own_state(const Scenario& scenario);

}  // namespace stopdrill
