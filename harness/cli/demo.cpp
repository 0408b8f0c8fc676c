#include <fmt/format.h>

#include <iostream>

#include "cli/commands.hpp"
#include "input/load.hpp"
#include "plan/run.hpp"
#include "report/phrases.hpp"
#include "scenario/choice.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

constexpr const char* slow_path = "/slow?ms=300";

struct Step {
  const char* story;
  const char* strategy;
  Via via;
  Verdict verdict;
};

constexpr Step steps[] = {
    {"A server with no signal handler gets SIGTERM with requests in flight.\n"
     "   It dies at once, and its clients get an empty reply.",
     "abrupt", Via::direct, Verdict::fail},
    {"Behind nginx, the same fault is the burst of 502s in every deploy.", "abrupt", Via::nginx,
     Verdict::fail},
    {"The fix: close the listener, finish the requests in flight, then exit.", "drain", Via::direct,
     Verdict::pass},
};

Scenario scenario_of(const Step& step) {
  return load_scenarios({}, {option_value("command", Words{"stopdrill-target", step.strategy}),
                             option_value("path", slow_path), option_value("via", name_of(step.via))})
      .front();
}

void print_step(std::size_t number, const Step& step, const Result& result) {
  std::cout << fmt::format("\n{}. {}\n\n   $ stopdrill run --path '{}'{} -- stopdrill-target {}\n", number,
                           step.story, slow_path, step.via == Via::nginx ? " --via nginx" : "",
                           step.strategy);
  if (!result.error.empty()) {
    std::cout << "   This step could not run: " << printable(result.error) << '\n';
    return;
  }
  const auto handler = std::ranges::find(result.drills, DrillName::handler, &JudgedDrill::name);
  if (handler != result.drills.end()) std::cout << "   " << handler->summary << '\n';
  const std::string findings = short_result(result);
  std::cout << "   Verdict: " << name_of(result.verdict) << (findings.empty() ? "" : " (" + findings + ")")
            << '\n';
}

}  // namespace

int demo() {
  std::cout << "Three real servers are started, given requests that take 300 ms, and stopped." << std::endl;
  std::vector<Scenario> scenarios;
  for (const Step& step : steps) scenarios.push_back(scenario_of(step));
  Observer no_progress;
  const RunOutcome ran = run_scenarios(scenarios, 0, no_progress);
  if (ran.interrupted) return exit_code(*ran.interrupted);

  int code = 0;
  for (std::size_t i = 0; i < std::size(steps); ++i) {
    const Step& step = steps[i];
    const Result& result = ran.results.at(i);
    print_step(i + 1, step, result);
    // nginx is optional, so the demo succeeds without that step.
    if (!result.error.empty() && step.via == Via::direct) code = static_cast<int>(Error::Kind::cannot_run);
    if (result.error.empty() && result.verdict != step.verdict) code = std::max(code, 1);
  }
  std::cout << "\nNow try yours:   stopdrill run -- ./your-server\n"
               "Why, and fixes:  stopdrill explain dropped\n";
  return code;
}

}  // namespace stopdrill
