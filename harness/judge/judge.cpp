#include "judge/judge.hpp"

#include <fmt/format.h>

#include <map>

#include "judge/causes.hpp"
#include "judge/notes.hpp"
#include "judge/proof.hpp"
#include "judge/round.hpp"

namespace stopdrill {
namespace {

/// Reports each cause once, in the words of the drill that shows it best.
std::vector<Finding> merge(const Recording& recording, const std::vector<Round>& rounds) {
  std::map<FindingId, std::vector<const Round::Shown*>> by_id;
  for (const Round& round : rounds)
    for (const auto& shown : round.faults) by_id[shown.fault.id].push_back(&shown);

  std::vector<Finding> findings;
  for (const auto& [id, all] : by_id) {
    const auto* best = *std::ranges::max_element(
        all, {}, [](const Round::Shown* shown) { return std::pair(shown->severity, shown->fault.weight); });
    std::set<DrillName> drills;
    std::set<int> repeats;
    for (const auto* shown : all) {
      drills.insert(shown->history->name);
      repeats.insert(shown->history->repeat);
    }
    findings.push_back({id,
                        best->severity,
                        {drills.begin(), drills.end()},
                        static_cast<std::size_t>(best->history - recording.drills.data()),
                        static_cast<int>(repeats.size()),
                        best->fault.message,
                        best->fault.evidence});
  }
  // Errors come first, and among them the kill, which causes whatever it cuts.
  std::ranges::stable_sort(findings, {}, [](const Finding& one) {
    return std::pair(one.severity != Severity::error, one.id != FindingId::killed);
  });
  return findings;
}

std::string why_unproved(const Scenario& scenario, const Round& round) {
  const auto may_be_timer = [](const auto& entry) { return entry.second.may_be_timer; };
  if (const auto& idle_exit = round.baseline.idle_exit;
      idle_exit && std::ranges::any_of(round.assessments, may_be_timer))
    return fmt::format(
        "Its work completed, but it takes {0} to exit with no work too, so it may only wait for a timer. "
        "Give a "
        "--path that takes longer than {0}, or one that reads a request body.",
        show(idle_exit->longest()));
  if (scenario.is_worker()) {
    for (const auto& [history, assessment] : round.assessments)
      if (history->name == DrillName::jobs && !history->setup_failure.empty() &&
          !history->event(EventKind::none_waiting))
        return history->setup_failure;
    return "No job outlived the signal for long enough to show a drain. Enqueue one that takes half a second "
           "or more.";
  }
  const std::string nothing = "No drill showed a fault, or that it waits for work in flight. ";
  if (!scenario.at.empty())
    return nothing + "Give an --at that falls 50 ms or more before the response ends, or none.";
  if (!scenario.drills.empty() && !scenario.all_drills)
    return nothing + "Leave out --drill, or give a --path that takes 100 ms or more.";
  if (scenario.hold)
    return nothing + fmt::format("Give a --path that takes longer than --hold ({}), or lower that.",
                                 show(*scenario.hold));
  return nothing +
         "Give a --path that waits 300 ms or more without blocking the server, or hold a quick route's "
         "database "
         "or cache with --dependency.";
}

std::string why_passed(const Scenario& scenario, const Round& round) {
  if (!round.proof)
    return std::ranges::any_of(scenario.drills, judged_by_exit) && round.faults.empty()
               ? "It exited normally and in time. These drills do not test a drain."
               : "Its only faults are allowed ones.";
  const std::string signal = "SIG" + name_of(round.proof->signal);
  const std::string drain = show(round.drain_shown.value_or(0s));
  if (round.baseline.endless && round.proof->name != DrillName::reload)
    return fmt::format("It ended its streams cleanly, within {} of {}.", drain, signal);
  if (round.proof->name == DrillName::routing || is_deploy(round.proof->name))
    return fmt::format("No request of the {} drill was lost. The last completed {} into the {}.",
                       name_of(round.proof->name), drain,
                       round.proof->name == DrillName::reload ? "reload" : "stop");
  return fmt::format("It finished work {} after {}. A longer drain is untested{}.", drain, signal,
                     scenario.is_worker() ? "" : ": --hold tries one");
}

void apply_expectation(Result& result) {
  result.final_verdict = result.verdict;
  if (!result.scenario.expect) return;
  const Expectation& expect = *result.scenario.expect;
  if (expect.verdict && *expect.verdict != result.verdict)
    result.unmet.push_back(fmt::format("expected the verdict {}, but it was {}", name_of(*expect.verdict),
                                       name_of(result.verdict)));
  for (const FindingId id : expect.findings)
    if (!std::ranges::count(result.findings, id, &Finding::id))
      result.unmet.push_back(fmt::format("expected the finding {}, which did not show", name_of(id)));
  std::set<Outcome> seen;
  for (const JudgedDrill& history : result.drills)
    for (const auto& [outcome, count] : history.outcomes()) seen.insert(outcome);
  for (const Outcome outcome : expect.outcomes)
    if (!seen.contains(outcome))
      result.unmet.push_back(fmt::format("expected the outcome {}, which no request had", name_of(outcome)));

  if (!result.error.empty())
    result.final_verdict = Verdict::inconclusive;
  else if (!result.unmet.empty())
    result.final_verdict = Verdict::fail;
  else if (expect.verdict || !expect.findings.empty())
    result.final_verdict = Verdict::pass;
}

JudgedDrill judged_copy(const History& history, const Round::Assessment& assessment) {
  JudgedDrill drill{history, assessment.mark, assessment.summary, assessment.drain_shown};
  drill.requests.reserve(history.requests.size());
  for (std::size_t i = 0; i < history.requests.size(); ++i)
    drill.requests.push_back({assessment.rulings[i], history.requests[i]});
  return drill;
}

/// The first doubt is the reason for the verdict, and any others are notes.
void explain_verdict(Result& result, const std::vector<Round>& rounds) {
  const Scenario& scenario = result.scenario;
  const auto note = [&](const std::string& text) {
    if (text != result.reason && !std::ranges::count(result.notes, text)) result.notes.push_back(text);
  };
  for (const Round& round : rounds) {
    if (result.reason.empty() && !round.doubts.empty()) result.reason = round.doubts.front();
    for (const std::string& doubt : scenario.doubts) note(doubt);
    if (!round.baseline.problem.empty()) note(round.baseline.problem);
    if (round.clashed)
      note(
          "Something went wrong only while instances ran side by side, so the drills were run again in turn. "
          "They may share a file; --jobs 1 saves the first try.");
    if (result.verdict == Verdict::pass && round.body_varies && !round.baseline.endless &&
        !scenario.is_worker() && scenario.request().expect_body.empty())
      note(
          "The response body varies, so only its steady words and numbers were compared. --expect-body "
          "checks more.");
  }
  for (const Round& round : rounds)
    if (result.reason.empty() && round.verdict == Verdict::inconclusive && result.error.empty())
      result.reason = why_unproved(scenario, round);
  if (result.verdict != Verdict::pass) return;
  // The claim is that of the round which showed least.
  const Round& weakest = *std::ranges::min_element(rounds, {}, &Round::drain_shown);
  result.reason = why_passed(scenario, weakest);
  result.drain_shown = weakest.drain_shown;
}

}  // namespace

Result judge(const Recording& recording) {
  Result result{recording.scenario, std::vector<JudgedDrill>(recording.drills.size()), recording.took,
                recording.error, recording.error_log};
  std::map<std::pair<int, Signal>, std::vector<const History*>> grouped;
  for (const History& history : recording.drills)
    grouped[{history.repeat, history.signal}].push_back(&history);

  std::vector<Round> rounds;
  result.verdict = grouped.empty() || !result.error.empty() ? Verdict::inconclusive : Verdict::pass;
  for (const auto& [key, histories] : grouped) {
    const Round& round = rounds.emplace_back(Round::of(recording.scenario, histories));
    result.verdict = std::max(result.verdict, round.verdict);
    for (const auto& [history, assessment] : round.assessments)
      result.drills[static_cast<std::size_t>(history - recording.drills.data())] =
          judged_copy(*history, assessment);
  }
  result.findings = merge(recording, rounds);
  for (Finding& finding : result.findings) diagnose(result, finding);
  result.notes = notes_on(result);
  explain_verdict(result, rounds);
  apply_expectation(result);
  return result;
}

}  // namespace stopdrill
