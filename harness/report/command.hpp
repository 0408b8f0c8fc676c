#pragma once

#include "report/shell.hpp"
#include "scenario/scenario.hpp"

namespace stopdrill {

/// Whether the scenario can be repeated only by reading its file or its manifest again.
bool needs_its_files(const Scenario& scenario);

/// The `stopdrill run` that repeats a scenario.
std::string stopdrill_command(const Scenario& scenario, Shell& shell);

}  // namespace stopdrill
