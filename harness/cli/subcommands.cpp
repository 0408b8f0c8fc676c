#include "cli/subcommands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stopdrill {
namespace {

using Form = Option::Form;

std::vector<Option> command_line_options(bool (*wanted)(const Option&) = nullptr) {
  std::vector<Option> chosen;
  for (const Option& option : options())
    if (option.on_command_line() && (!wanted || wanted(option))) chosen.push_back(option);
  return chosen;
}

std::vector<Option> compare_options() {
  std::vector<Option> chosen = command_line_options();
  chosen.push_back({"command", "COMMAND", "A target to compare, split into words. No shell runs it.", nullptr,
                    Form::many, Option::Scope::run, 0, nullptr, "Comparison"});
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
       command_line_options(),
       {{"Test a server that listens on $PORT, or on a port of its own choice", "run -- ./server"},
        {"Use a slow route, and see the 502s behind nginx",
         "run --path /report --via nginx -- node server.js"},
        {"Stop an image as Kubernetes would", "run --image api:dev --platform kubernetes --pre-stop 3s"},
        {"Run scenario files in CI", "run --junit stopdrill.xml scenarios/"}}},
      {"compare",
       "Run several targets under the same drills, and rank them",
       {"[options] FILE_OR_FOLDER...", "[options] --command 'A' --command 'B'"},
       scenarios,
       compare_options(),
       {{"Compare two builds", "compare --path /report --command ./old --command ./new"}}},
      {"demo", "Show a dropped request, the 502 that it causes, and the fix", {""}},
      {"explain",
       "List the findings, or explain one and how to fix it",
       {"[ID]"},
       topic,
       {},
       {{"Look up a finding", "explain dropped"}, {"Look up a symptom: 52, 502 or 137", "explain 502"}}},
      {"init",
       "Write stopdrill.yaml from the options and the command",
       {"[options] -- COMMAND [ARG...]", "[options] --image IMAGE [-- ARG...]"},
       command,
       command_line_options([](const Option& option) { return option.in_files(); }),
       {{"Save a run as a scenario file", "init --path /report -- ./server"}}},
      {"schema", "Print the JSON Schema of a scenario file, for editors", {""}},
      {"report",
       "Make reports again from a JSON report",
       {"[options] RUN.json"},
       report,
       command_line_options([](const Option& option) { return option.scope == Option::Scope::output; }),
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
    if (groups.empty() || groups.back().first != option.group) groups.push_back({option.group, {}});
    groups.back().second.push_back(option);
  }
  return groups;
}

}  // namespace stopdrill
