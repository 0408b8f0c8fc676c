// Each row of the table of options is tested here, with no list of them to keep up to date.
#include "report/formats.hpp"
#include "report/golden.hpp"
#include "report/masking/secrets.hpp"
#include "report/rerun.hpp"
#include "scenario/options.hpp"
#include "scenario/read.hpp"

namespace stopdrill::test {
namespace {

/// Each row must accept at least one of these, or one of its own choices.
constexpr const char* sample_values = R"yaml(
- true
- 207
- 1.5s
- HUNTER2HUNTER2
- /HUNTER2HUNTER2
- '{tmp}/HUNTER2HUNTER2'
- -a 'b c' "HUNTER2HUNTER2"
- name=HUNTER2HUNTER2:80
- HUNTER2HUNTER2:/data
- {verdict: fail}
- [{signal: INT, after: 1s}]
- {db: {command: db HUNTER2HUNTER2, env: [A=HUNTER2HUNTER2], ready-log: HUNTER2HUNTER2}}
)yaml";

std::string json_of(const Scenario& scenario) { return json_report({.scenarios = {{.scenario = scenario}}}); }

/// Scenarios that differ from the default in just one option, for each option that sets a field.
std::vector<std::pair<Option, Scenario>> samples() {
  std::vector<std::pair<Option, Scenario>> all;
  const std::string unchanged = json_of({});
  for (const Option& option : options()) {
    if (std::holds_alternative<std::nullptr_t>(option.field)) continue;
    std::vector<Value> values = parse_yaml(sample_values, "").at(0).items;
    for (const std::string& choice : option.choices ? option.choices() : Words())
      values.push_back(option_value("", choice));
    const std::size_t before = all.size();
    for (const Value& value : values) {
      Scenario scenario;
      try {
        option.apply(scenario, value);
      } catch (const Error&) {
        continue;  // Not a value of this option's type.
      }
      if (json_of(scenario) != unchanged) all.emplace_back(option, scenario);
    }
    INFO("no sample value of " << option.name << " shows in the JSON report");
    CHECK(all.size() > before);
  }
  return all;
}

/// The scenario that the options of a `stopdrill run` command give.
Scenario scenario_from(const std::string& command) {
  const Words words = split_words(command);
  Scenario scenario;
  for (std::size_t i = 2; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    const std::string name = words[i].substr(0, equals).substr(2);
    const Option* option = find_option(name);
    REQUIRE(option);
    const std::string text = option->form == Option::Form::flag ? "true"
                             : equals == std::string::npos      ? words.at(++i)
                                                                : words[i].substr(equals + 1);
    option->apply(scenario, option_value(name, text));
  }
  return scenario;
}

}  // namespace

TEST_CASE("every option survives the JSON report") {
  for (const auto& [option, scenario] : samples()) {
    INFO(option.name);
    CHECK(json_report(read_json_report(json_of(scenario))) == json_of(scenario));
  }
}

TEST_CASE("every option survives the command that repeats a scenario") {
  for (const auto& [option, scenario] : samples()) {
    // The name changes nothing in a run, so the command leaves it out.
    if (!option.on_command_line() || option.name == "name") continue;
    Shell shell;
    const std::string command = stopdrill_command(scenario, shell);
    CAPTURE(option.name, command);
    CHECK(json_of(scenario_from(command)) == json_of(scenario));
  }
}

TEST_CASE("no option escapes masking, in any request") {
  const char* environment[] = {"TOKEN=HUNTER2HUNTER2", nullptr};
  for (auto [option, scenario] : samples()) {
    INFO(option.name);
    scenario.requests.push_back(scenario.request());
    const bool has_secret = has(json_of(scenario), "HUNTER2");
    Secrets({&scenario, 1}, environment).mask(scenario);
    CHECK_FALSE(has(json_of(scenario), "HUNTER2"));
    CHECK(has(json_of(scenario), "[secret:TOKEN]") == has_secret);
  }
}

}  // namespace stopdrill::test
