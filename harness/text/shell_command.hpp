#pragma once

#include <string>
#include <vector>

#include "text/placeholders.hpp"

namespace stopdrill {

/// Fills the placeholders of a command's words. In `sh -c TEXT` no value is written into TEXT: each becomes
/// a further argument, and TEXT reads it from a variable, so the shell never takes it for code.
std::vector<std::string> fill_command(std::vector<std::string> command, const Lookup& lookup);

}  // namespace stopdrill
