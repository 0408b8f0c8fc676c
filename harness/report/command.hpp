#pragma once

#include "report/shell.hpp"
#include "scenario/scenario.hpp"

namespace stopdrill {

/// The `stopdrill run` that repeats a scenario.
std::string stopdrill_command(const Scenario& scenario, Shell& shell);

}  // namespace stopdrill
