#include "report/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>

#include "report/selection.hpp"

namespace stopdrill {
namespace {

const std::map<DrillName, const char*> situations{
    {DrillName::quiet, "no work in flight"},
    {DrillName::handler, "requests in their handlers"},
    {DrillName::keepalive, "one idle and one busy connection"},
    {DrillName::dependency, "requests that wait for a dependency"},
    {DrillName::upload, "requests with half of the body sent"},
    {DrillName::head, "requests with unfinished headers"},
    {DrillName::frozen, "a request sent while the process is paused"},
    {DrillName::download, "large responses that are not read yet"},
    {DrillName::routing, "new connections until routing ends"},
    {DrillName::jobs, "jobs in progress"},
    {DrillName::silent, "a connection that has sent nothing"},
    {DrillName::stuck, "a request that never finishes"},
    {DrillName::twice, "a second signal during the drain"},
    {DrillName::startup, "a signal during the start"},
    {DrillName::rollout, "traffic while a new instance takes over"},
    {DrillName::reload, "traffic during a reload"},
    {DrillName::control, "the same traffic and no signal, for comparison"},
};

Status status_of(Verdict verdict, bool error) {
  if (verdict == Verdict::fail) return Status::fail;
  return error ? Status::error : verdict == Verdict::pass ? Status::pass : Status::inconclusive;
}

}  // namespace

std::string offset(Duration since_signal) {
  return since_signal < 0s ? "-" + show(-since_signal) : "+" + show(since_signal);
}

std::string ending(const Exit& exit) {
  if (exit.out_of_memory) return "out of memory";
  if (exit.killed) return "killed";
  if (exit.signal) return "exited on SIG" + name_of(*exit.signal);
  return exit.code ? fmt::format("exit {}", *exit.code) : "exited";
}

std::string label_of(const Scenario& scenario, const DrillSpec& spec) {
  std::string label = name_of(spec.controls.value_or(spec.name));
  if (scenario.signals.size() > 1) label += " " + name_of(spec.signal);
  if (spec.at) label += " at " + show(*spec.at);
  if (spec.longer) label += " longer";
  if (spec.controls) label += " control";
  return spec.again ? label + " again" : label;
}

std::string explanation_of(const DrillSpec& spec) {
  return fmt::format("{}{}{}", situations.at(spec.name), spec.longer ? ", held for longer" : "",
                     spec.again ? ", run again to confirm" : "");
}

Look look_of(Mark mark) {
  constexpr auto looks = std::to_array<Look>(
      {{"ok", Style::green}, {"no proof", Style::dim}, {"warn", Style::yellow}, {"FAIL", Style::red}});
  return looks.at(static_cast<std::size_t>(mark));
}

Status status_of(const Result& result) { return status_of(result.final_verdict, !result.error.empty()); }

Status status_of(const Run& run) {
  if (run.interrupted) return Status::interrupted;
  const bool error =
      std::ranges::any_of(run.scenarios, [](const Result& each) { return !each.error.empty(); });
  if (run.comparison) return error ? Status::error : Status::compared;
  return status_of(run.verdict, error);
}

Look look_of(Status status) {
  using enum Style;
  constexpr auto looks = std::to_array<Look>({{"PASS", green, "✅"},
                                              {"FAIL", red, "❌"},
                                              {"INCONCLUSIVE", yellow, "⚠️"},
                                              {"ERROR", red, "❌"},
                                              {"INTERRUPTED", yellow, "⚠️"},
                                              {"COMPARED", bold, "📊"}});
  return looks.at(static_cast<std::size_t>(status));
}

std::string short_result(const Result& result) {
  std::string found;
  for (const Finding& finding : result.findings) found += (found.empty() ? "" : ", ") + title(finding);
  if (!result.error.empty() && found.empty()) return "could not run";
  if (!result.scenario.expect) return found;
  return fmt::format("{}, {}as expected{}{}", name_of(result.verdict),
                     status_of(result) == Status::pass ? "" : "not ", found.empty() ? "" : ": ", found);
}

std::string what_was_tested(const Result& result) {
  const Scenario& scenario = result.scenario;
  std::string text =
      scenario.is_worker() ? "Jobs from a queue" : scenario.request().method + " " + scenario.request().path;
  if (scenario.protocol != Protocol::http) text += " over " + name_of(scenario.protocol);
  const JudgedDrill* drill = key_drill(result);
  if (!drill && !result.drills.empty()) drill = &result.drills.front();
  if (drill && !drill->listener.empty()) text += " on " + drill->listener;
  if (scenario.via == Via::nginx) text += ", through nginx";
  if (scenario.platform != "process") text += ", platform " + scenario.platform;
  if (scenario.repeat > 1) text += fmt::format(", {} repeats", scenario.repeat);
  return text;
}

std::string totals(const Run& run) {
  std::string text = run.interrupted
                         ? fmt::format("by SIG{} after {}", name_of(*run.interrupted), show(run.took))
                         : "in " + show(run.took);
  if (run.scenarios.size() == 1 && run.scenarios[0].scenario.expect)
    return text + ": " + short_result(run.scenarios[0]);
  if (run.scenarios.size() < 2) return text;
  std::vector<std::string> parts;
  for (const auto& [counted, said] :
       {std::pair(Status::pass, "passed"), std::pair(Status::fail, "failed"),
        std::pair(Status::inconclusive, "inconclusive"), std::pair(Status::error, "could not run")}) {
    const auto count =
        std::ranges::count(run.scenarios, counted, [](const Result& each) { return status_of(each); });
    if (count > 0) parts.push_back(fmt::format("{} {}", count, said));
  }
  return fmt::format("{}: {}", text, fmt::join(parts, ", "));
}

std::string title(const Finding& finding) {
  return name_of(finding.id) + (finding.severity == Severity::warning ? " (warning)" : "");
}

std::vector<std::string> details_of(const Result& result, const Finding& finding) {
  std::vector<std::string> paragraphs = finding.evidence;
  if (result.scenario.repeat > 1)
    paragraphs.push_back(
        fmt::format("It showed in {} of {} repeats.", finding.repeats, result.scenario.repeat));
  const std::string whose =
      finding.runtime == Runtime::unknown ? "" : fmt::format(" ({})", runtime_name(finding.runtime));
  if (!finding.cause.empty()) paragraphs.push_back(fmt::format("Cause{}: {}", whose, finding.cause));
  if (!finding.fix.empty()) paragraphs.push_back("Fix: " + finding.fix);
  paragraphs.push_back(fmt::format("More: `stopdrill explain {}`", name_of(finding.id)));
  return paragraphs;
}

std::vector<std::string> remarks_on(const Result& result) {
  std::vector<std::string> paragraphs;
  if (!result.error.empty()) paragraphs.push_back("Error: " + result.error);
  if (!result.reason.empty() && result.reason != result.error) paragraphs.push_back(result.reason);
  for (const std::string& unmet : result.unmet) paragraphs.push_back("Not as expected: " + unmet);
  for (const auto* notes : {&result.scenario.notes, &result.notes})
    for (const std::string& note : *notes)
      if (std::ranges::count(paragraphs, "Note: " + note) == 0) paragraphs.push_back("Note: " + note);
  return paragraphs;
}

}  // namespace stopdrill
