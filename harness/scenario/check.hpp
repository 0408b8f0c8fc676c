#pragma once

#include "scenario/scenario.hpp"
#include "scenario/settings.hpp"

// Checks for options that are each valid, but not together. The error names the option to change.
namespace stopdrill {

/// The part of the checks that applies to a service too, when it is given as the target.
void check_program(const Scenario& scenario, const Settings& settings);
void check_scenario(const Scenario& scenario, const Settings& settings);

}  // namespace stopdrill
