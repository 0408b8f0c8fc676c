#include "cli/subcommands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stopdrill {
namespace {

using Form = Option::Form;

std::vector<Option> options_where(bool (*wanted)(const Option&)) {
  std::vector<Option> chosen;
  for (const Option& option : options())
    if (option.on_command_line() && wanted(option)) chosen.push_back(option);
  return chosen;
}

std::vector<Option> run_options() {
  return options_where([](const Option&) { return true; });
}

std::vector<Option> compare_options() {
  std::vector<Option> chosen = run_options();
  chosen.push_back({"command", "COMMAND", "A target to compare, split into words. No shell runs it.", nullptr,
                    Form::many, Option::Scope::run});
  return chosen;
}

}  // namespace

const std::vector<Subcommand>& subcommands() {
  using enum Subcommand::Operands;
  static const std::vector<Subcommand> table{
      {"run",
       "Stop a target with work in flight, and say what was lost",
       {"[options] -- COMMAND [ARG...]", "[options] --image IMAGE [-- ARG...]",
        "[options] FILE_OR_FOLDER..."},
       scenarios,
       run_options(),
       {{"Test a server that listens on $PORT, or on a port of its own choice", "run -- ./server"},
        {"Use a slow route, and see the 502s behind nginx",
         "run --path /report --via nginx -- node server.js"},
        {"Stop an image as Kubernetes would", "run --image api:dev --platform kubernetes --pre-stop 3s"},
        {"Gate CI on scenario files", "run --junit stopdrill.xml scenarios/"}}},
      {"compare",
       "Run several targets under the same drills, and name the best",
       {"[options] FILE_OR_FOLDER...", "[options] --command 'A' --command 'B'"},
       scenarios,
       compare_options(),
       {{"Compare two builds", "compare --path /report --command ./old --command ./new"}}},
      {"demo", "Show a dropped request, the 502 it becomes, and the cure", {""}},
      {"explain",
       "List the findings, or give the mechanism and the fix of one",
       {"[ID]"},
       topic,
       {},
       {{"Look up a finding", "explain dropped"}, {"Look up a symptom: 52, 502 or 137", "explain 502"}}},
      {"init",
       "Write stopdrill.yaml from the options and the command",
       {"[options] -- COMMAND [ARG...]", "[options] --image IMAGE [-- ARG...]"},
       command,
       options_where([](const Option& option) { return option.in_files(); }),
       {{"Keep a run as a scenario file", "init --path /report -- ./server"}}},
      {"schema", "Print the JSON Schema of a scenario file, for editors", {""}},
      {"report",
       "Make reports again from a JSON report",
       {"[options] RUN.json"},
       report,
       options_where([](const Option& option) { return option.scope == Option::Scope::output; }),
       {{"Look at a run from CI", "report --html run.html run.json"}}},
  };
  return table;
}

std::string synopsis(const Option& option) {
  if (!option.on_command_line()) return std::string(option.name);
  std::string text =
      option.letter ? fmt::format("-{}, --{}", option.letter, option.name) : fmt::format("--{}", option.name);
  if (option.form != Form::flag)
    text += fmt::format(" {}{}", option.argument, option.form == Form::commas ? ",..." : "");
  return text;
}

std::string description(const Option& option) {
  std::string text(option.help);
  if (option.choices && option.argument == "NAME")
    text += fmt::format(" Names: {}.", fmt::join(option.choices(), ", "));
  if (option.form == Form::many || option.form == Form::pairs) text += " May be repeated.";
  return text;
}

std::vector<std::pair<std::string_view, std::vector<Option>>> grouped(const std::vector<Option>& chosen) {
  std::vector<std::pair<std::string_view, std::vector<Option>>> groups;
  for (const Option& option : chosen) {
    std::string_view title = "Comparison";
    for (const OptionGroup& group : option_groups())
      for (const Option& row : group.options)
        if (row.name == option.name && row.scope == option.scope) title = group.title;
    if (groups.empty() || groups.back().first != title) groups.emplace_back(title, std::vector<Option>());
    groups.back().second.push_back(option);
  }
  return groups;
}

}  // namespace stopdrill
