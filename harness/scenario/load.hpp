#pragma once

#include <string>
#include <vector>

#include "scenario/scenario.hpp"
#include "scenario/value.hpp"

namespace stopdrill {

/// Every scenario in these files and folders, with the command line's `overrides` on top; with no paths,
/// the one scenario that those describe. Throws a bad-input Error for the first mistake.
std::vector<Scenario> load_scenarios(const std::vector<std::string>& paths,
                                     const std::vector<Value>& overrides);

}  // namespace stopdrill
