#pragma once

#include "cli/subcommands.hpp"
#include "report/outputs.hpp"

namespace stopdrill {

/// What followed a subcommand's name.
struct Arguments {
  bool help = false;
  Words operands;
  std::vector<Value> settings;  ///< The options of a scenario, and the command after `--`.
  std::vector<Value> commands;  ///< Each --command of a comparison.
  int jobs = 0;
  Words words;  ///< `settings`, `commands` and `jobs` again, as words of a command line.
  Outputs outputs;
};

/// Throws a bad-input Error for an unknown option or a missing value. The values of settings are checked
/// later.
Arguments parse_arguments(const Subcommand& subcommand, const Words& words);

// The subcommands. Each returns the exit code, or throws an Error.
int run(const Arguments& arguments);
int compare(const Arguments& arguments);
int demo();
int init(const Arguments& arguments);

/// An empty topic lists the findings.
int explain(const std::string& topic);

/// Makes reports again from a JSON report.
int report(const std::string& json_path, const Outputs& outputs);

/// What `run` and `compare` share: runs the scenarios, shows progress, and writes every report. The verdicts
/// of a comparison do not change the exit code.
int run_and_report(const std::vector<Scenario>& scenarios, const Arguments& arguments, bool comparison);

inline int exit_code(Signal interruption) { return 128 + static_cast<int>(interruption); }

std::string general_help();
std::string help_for(const Subcommand& subcommand);

}  // namespace stopdrill
