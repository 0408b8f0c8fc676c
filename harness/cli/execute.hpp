#pragma once

#include <vector>

#include "cli/arguments.hpp"
#include "history/result.hpp"

namespace stopdrill {

/// Runs the scenarios, with progress and the report on the terminal, and writes the other reports. Gives
/// the exit code. The verdicts of a comparison do not count towards it.
int execute(const std::vector<Scenario>& scenarios, const Arguments& arguments, bool comparison);

inline int exit_code(Signal interruption) { return 128 + static_cast<int>(interruption); }

}  // namespace stopdrill
