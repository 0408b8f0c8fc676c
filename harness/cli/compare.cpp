#include "cli/commands.hpp"
#include "input/load.hpp"

namespace stopdrill {
namespace {

std::vector<Scenario> from_commands(const Arguments& arguments) {
  const auto has = [&](const char* key) { return std::ranges::count(arguments.settings, key, &Value::key); };
  if (!arguments.operands.empty() || has("command"))
    throw bad_input(
        "--command: cannot be used with files or with a command after --. Put each command in quotes");
  if (has("name"))
    throw bad_input("--name: cannot be used with --command, since each row is named by its command");
  std::vector<Scenario> scenarios;
  for (const Value& command : arguments.commands) {
    std::vector<Value> settings = arguments.settings;
    settings.push_back(command);
    scenarios.push_back(load_scenarios({}, settings).front());
  }
  return scenarios;
}

}  // namespace

int compare(const Arguments& arguments) {
  std::vector<Scenario> scenarios;
  if (!arguments.commands.empty())
    scenarios = from_commands(arguments);
  else if (!arguments.operands.empty())
    scenarios = load_scenarios(arguments.operands, arguments.settings);
  if (scenarios.size() < 2)
    throw bad_input("compare needs two targets or more: give scenario files, or --command 'A' --command 'B'");
  // A comparison shows what happened, whatever `expect` says.
  for (Scenario& scenario : scenarios) scenario.expect.reset();
  return run_and_report(scenarios, arguments, true);
}

}  // namespace stopdrill
