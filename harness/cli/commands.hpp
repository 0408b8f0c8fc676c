#pragma once

#include <string>
#include <vector>

#include "text/signal.hpp"

// The subcommands. Each returns the exit code, or throws an Error.
namespace stopdrill {

struct Arguments;
struct Outputs;
struct Scenario;
struct Subcommand;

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
