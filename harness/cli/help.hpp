#pragma once

#include <string>

#include "cli/subcommands.hpp"

namespace stopdrill {

std::string general_help();
std::string help_for(const Subcommand& subcommand);

}  // namespace stopdrill
