#pragma once

#include <string_view>
#include <vector>

#include "scenario/scenario.hpp"

// What counts as a secret. Each is given with the variable, option, key or header that it came from.
namespace stopdrill {

std::vector<Variable> credentials_in(const Scenario& scenario);
std::vector<Variable> credentials_in(const Variable& variable);

/// In a command line, a URL or a body.
std::vector<Variable> credentials_in(std::string_view text);

}  // namespace stopdrill
