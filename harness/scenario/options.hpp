#pragma once

#include <span>
#include <string_view>

#include "scenario/choice.hpp"
#include "scenario/scenario.hpp"
#include "scenario/value.hpp"

namespace stopdrill {

/// One row of the table behind the command line, the YAML keys, the help, the manual and the schema.
struct Option {
  enum class Form {
    flag,
    one,
    many,    ///< May be repeated; a list in a file.
    commas,  ///< The same, and `a,b` is two.
    pairs,   ///< May be repeated; a list or a map in a file. An override replaces only the names it gives.
    words,   ///< A command: a list, or text that is split.
    nested,  ///< Has a structure of its own.
  };
  enum class Scope {
    anywhere,
    program,  ///< Anywhere, and in a service too.
    file,
    run,     ///< Only on the command line: it belongs to the run, not to a scenario.
    output,  ///< The same, and it names a report.
  };

  std::string_view name;
  std::string_view argument;  ///< `D`, `N`, `FILE` and `DIR` also tell the schema and completion its type.
  std::string_view help;      ///< One or two sentences of plain text.
  void (*apply)(Scenario&, const Value&) = nullptr;
  Form form = Form::one;
  Scope scope = Scope::anywhere;
  char letter = 0;
  Words (*choices)() = nullptr;

  bool in_files() const { return scope != Scope::run && scope != Scope::output; }
  bool on_command_line() const { return scope != Scope::file; }
  /// Whether a shell runs its text.
  bool is_hook() const { return form == Form::one && argument.ends_with("COMMAND"); }
  bool repeats() const { return form == Form::many || form == Form::commas || form == Form::pairs; }
};

struct OptionGroup {
  std::string_view title;
  std::span<const Option> options;
};

std::span<const OptionGroup> option_groups();

/// Every row, in the groups' order.
const std::vector<Option>& options();

/// Null if there is none.
const Option* find_option(std::string_view name);

/// The keys of a scenario, and those of a service.
Words scenario_keys();
Words service_keys();

}  // namespace stopdrill
