#pragma once

#include "scenario/scenario.hpp"
#include "scenario/value.hpp"

namespace stopdrill {

/// Reads every scenario in these files and folders, and applies the command line's `overrides` to each. With
/// no paths, the overrides alone make one scenario. Throws a bad-input Error for the first mistake.
std::vector<Scenario> load_scenarios(const std::vector<std::string>& paths,
                                     const std::vector<Value>& overrides);

/// Makes one checked scenario from its settings, its manifest and the defaults. `origin` is the start of its
/// YAML document, or the command line.
Scenario assemble(const Settings& settings, const Position& origin);

}  // namespace stopdrill
