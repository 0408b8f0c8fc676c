#include "scenario/fields.hpp"
#include "scenario/read.hpp"

namespace stopdrill {

std::string platform_of(const Value& value) {
  const std::string name = text_of(value);
  return std::string(value.blame([&] { return platform_named(name).name; }));
}

bool is_wait(const std::string& text) {
  // `3` and `3sec` are mistyped durations, not programs.
  return parse_duration(text) || (is_number(text.substr(0, 1)) && is_word(text, "."));
}

PreStop pre_stop_of(const Value& value) {
  const std::string text = text_of(value);
  if (is_wait(text)) return {.sleep = duration_of(value)};
  return {.command = {"/bin/sh", "-c", text}};
}

std::vector<SignalStep> schedule_of(const Value& value) {
  std::vector<SignalStep> steps;
  for (const Value& step : each(value)) {
    if (!step["signal"])
      throw step.error(
          "expected steps such as {signal: KILL, after: 2s}. To try signals one by one, use 'signal'");
    check_keys(step, {"signal", "after"});
    const Value* after = step.find("after");
    steps.push_back({signal_of(step["signal"]), after ? duration_of(*after) : 0s});
  }
  return steps;
}

Words drill_names() {
  Words words = words_of<DrillName>();
  std::erase(words, name_of(DrillName::control));
  words.emplace_back("all");
  return words;
}

void set_drills(Scenario& scenario, const Value& value) {
  scenario.drills.clear();
  scenario.all_drills = false;
  const Words known = drill_names();
  for (const Value& item : each(value)) {
    const auto drill = named<DrillName>(known[item.blame([&] { return choose(item.text, known, "drill"); })]);
    if (!drill)
      scenario.all_drills = true;
    else if (!std::ranges::count(scenario.drills, *drill))
      scenario.drills.push_back(*drill);
  }
}

FindingId finding_of(const Value& value) { return choice_of<FindingId>(value, "finding"); }

Expectation expectation_of(const Value& value) {
  if (value.is_text()) return {.verdict = choice_of<Verdict>(value, "verdict")};
  check_keys(value, {"verdict", "findings", "outcomes"});
  Expectation expectation;
  if (const Value* verdict = value.find("verdict"))
    expectation.verdict = choice_of<Verdict>(*verdict, "verdict");
  if (const Value* findings = value.find("findings"))
    for (const Value& item : each_word(*findings)) expectation.findings.push_back(finding_of(item));
  if (const Value* outcomes = value.find("outcomes"))
    for (const Value& item : each_word(*outcomes))
      expectation.outcomes.push_back(choice_of<Outcome>(item, "outcome"));
  if (!expectation.verdict && expectation.findings.empty() && expectation.outcomes.empty())
    throw value.error("needs a verdict, findings or outcomes");
  return expectation;
}

}  // namespace stopdrill
