#pragma once

#include "scenario/scenario.hpp"
#include "scenario/settings.hpp"

// Options that are each valid, but not together. These throw the error of the one to change.
namespace stopdrill {

void check_program(const Program& program, const Settings& settings);
void check_scenario(const Scenario& scenario, const Settings& settings);

}  // namespace stopdrill
