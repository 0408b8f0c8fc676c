#pragma once

#include "scenario/options.hpp"

// What the parser, the help, the manual and the completions know of the command line.
namespace stopdrill {

struct Example {
  std::string_view purpose;
  std::string_view command;
};

struct Subcommand {
  enum class Operands { none, scenarios, command, topic, report };

  std::string_view name;
  std::string_view summary;
  std::vector<std::string_view> usage;  ///< What follows the name.
  Operands operands = Operands::none;
  std::vector<Option> options;
  std::vector<Example> examples;
};

const std::vector<Subcommand>& subcommands();

constexpr std::string_view tagline = "Proves whether a server or queue worker shuts down gracefully";
constexpr std::string_view exit_codes =
    "0 pass, 1 fail, 2 bad options or scenario, 3 inconclusive, 4 could not run, 128 + n interrupted by "
    "signal n.";
constexpr std::string_view value_notes =
    "D is a duration: 250ms, 1.5s, 2m. A command, a variable or a hook may use {port}, {port2}, {tmp} and "
    "the {NAME} of a service or dependency. A request may use {n}, a number that is never used twice.";
constexpr std::string_view about_files =
    "The keys of a scenario file are the long options, except --jobs and the output options. It may also "
    "have command, signals, services, matrix and expect. Options on the command line override the file.";

/// `-c, --concurrency N`, or a key that only files have.
std::string synopsis(const Option& option);

/// Its help, with its choices and whether it repeats.
std::string description(const Option& option);

/// The options under their groups' titles, in the table's order.
std::vector<std::pair<std::string_view, std::vector<Option>>> grouped(const std::vector<Option>& chosen);

}  // namespace stopdrill
