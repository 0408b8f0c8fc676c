#include "report/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "history/runtime_name.hpp"
#include "report/digest.hpp"

namespace stopdrill {
namespace {

Standing standing(Verdict verdict, bool error) {
  if (verdict == Verdict::fail) return Standing::fail;
  return error ? Standing::error : verdict == Verdict::pass ? Standing::pass : Standing::inconclusive;
}

}  // namespace

std::string offset(Duration since_signal) {
  return since_signal < 0s ? "-" + show(-since_signal) : "+" + show(since_signal);
}

std::string ending(const Exit& exit) {
  if (exit.out_of_memory) return "out of memory";
  if (exit.killed) return "killed";
  if (exit.signal) return "died of SIG" + name_of(*exit.signal);
  return exit.code ? fmt::format("exit {}", *exit.code) : "exited";
}

std::string_view word_for(Mark mark) {
  return mark == Mark::fail ? "FAIL" : mark == Mark::warn ? "warn" : mark == Mark::ok ? "ok" : "-";
}

Standing standing(const Result& result) { return standing(result.final_verdict, !result.error.empty()); }

Standing standing(const Run& run) {
  if (run.interrupted) return Standing::interrupted;
  const bool error =
      std::ranges::any_of(run.scenarios, [](const Result& each) { return !each.error.empty(); });
  if (run.comparison) return error ? Standing::error : Standing::compared;
  return standing(run.verdict, error);
}

Standing observed_standing(const Result& result) {
  return result.error.empty() ? standing(result.verdict, false) : Standing::error;
}

std::string_view word_for(Standing standing) {
  constexpr std::array words{"PASS", "FAIL", "INCONCLUSIVE", "ERROR", "INTERRUPTED", "COMPARED"};
  return words.at(static_cast<std::size_t>(standing));
}

bool is_settled(const Result& result) { return standing(result) == Standing::pass; }

std::string gist(const Result& result) {
  std::vector<std::string> titles;
  titles.reserve(result.findings.size());
  for (const Finding& finding : result.findings) titles.push_back(title(finding));
  std::string found = fmt::to_string(fmt::join(titles, ", "));
  if (!result.error.empty() && found.empty()) return "could not run";
  if (!result.scenario.expect) return found;
  return fmt::format("{}, {}as expected{}{}", name_of(result.verdict), is_settled(result) ? "" : "not ",
                     found.empty() ? "" : ": ", found);
}

std::string subject(const Result& result) {
  const Scenario& scenario = result.scenario;
  std::string text =
      scenario.is_worker() ? "Jobs" : scenario.request().method + " " + scenario.request().path;
  if (scenario.protocol != Protocol::http) text += " over " + name_of(scenario.protocol);
  const JudgedDrill* history = telling_drill(result);
  if (!history && !result.drills.empty()) history = &result.drills.front();
  if (history && !history->listener.empty()) text += " on " + history->listener;
  if (scenario.via == Via::nginx) text += ", through nginx";
  if (scenario.platform != "process") text += ", platform " + scenario.platform;
  if (scenario.repeat > 1) text += fmt::format(", {} repeats", scenario.repeat);
  return text;
}

std::string tally(const Run& run) {
  std::string text = run.interrupted
                         ? fmt::format("by SIG{} after {}", name_of(*run.interrupted), show(run.took))
                         : "in " + show(run.took);
  if (run.scenarios.size() == 1 && run.scenarios[0].scenario.expect)
    return text + ": " + gist(run.scenarios[0]);
  if (run.scenarios.size() < 2) return text;
  std::vector<std::string> parts;
  for (const auto& [counted, said] :
       {std::pair(Standing::pass, "passed"), std::pair(Standing::fail, "failed"),
        std::pair(Standing::inconclusive, "inconclusive"), std::pair(Standing::error, "could not run")}) {
    const auto count =
        std::ranges::count(run.scenarios, counted, [](const Result& each) { return standing(each); });
    if (count > 0) parts.push_back(fmt::format("{} {}", count, said));
  }
  return fmt::format("{}: {}", text, fmt::join(parts, ", "));
}

std::string title(const Finding& finding) {
  return name_of(finding.id) + (finding.severity == Severity::warning ? " (warning)" : "");
}

std::vector<std::string> account(const Result& result, const Finding& finding) {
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

std::vector<std::string> remarks(const Result& result) {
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
