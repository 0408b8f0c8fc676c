#pragma once

#include <string>
#include <vector>

#include "scenario/assemble.hpp"

namespace stopdrill {

/// Reads every scenario in these files and folders, and applies the command line's `overrides` to each. With
/// no paths, the overrides alone make one scenario. Throws a bad-input Error for the first mistake.
std::vector<Scenario> load_scenarios(const std::vector<std::string>& paths,
                                     const std::vector<Value>& overrides, ManifestReader read_manifest);

}  // namespace stopdrill
