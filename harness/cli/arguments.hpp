#pragma once

#include <string>
#include <vector>

#include "cli/subcommands.hpp"
#include "report/outputs.hpp"

namespace stopdrill {

/// What followed a subcommand's name.
struct Arguments {
  bool help = false;
  std::vector<std::string> operands;
  std::vector<Value> settings;  ///< The options of a scenario, and the command after `--`.
  std::vector<Value> commands;  ///< Each --command of a comparison.
  int jobs = 0;
  std::vector<std::string> words;  ///< `settings`, `commands` and `jobs` again, as words of a command line.
  Outputs outputs;
};

/// Throws a bad-input Error for an unknown option or a missing value. The values of settings are checked
/// later.
Arguments parse_arguments(const Subcommand& subcommand, const std::vector<std::string>& words);

}  // namespace stopdrill
