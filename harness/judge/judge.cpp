#include "judge/judge.hpp"

#include <fmt/format.h>

#include <map>

#include "judge/causes.hpp"
#include "judge/phrases.hpp"
#include "judge/round.hpp"

namespace stopdrill {
namespace {

/// Reports each cause once, in the words of the drill that shows it best.
std::vector<Finding> merge(const Recording& recording, const std::vector<Round>& rounds) {
  std::map<FindingId, std::vector<const Fault*>> by_id;
  for (const Round& round : rounds)
    for (const auto& fault : round.faults) by_id[fault.id].push_back(&fault);

  std::vector<Finding> findings;
  for (const auto& [id, all] : by_id) {
    const auto* best = *std::ranges::max_element(
        all, {}, [](const Fault* fault) { return std::pair(fault->severity, fault->weight); });
    std::set<DrillName> drills;
    std::set<int> repeats;
    for (const auto* fault : all) {
      drills.insert(fault->history->name);
      repeats.insert(fault->history->repeat);
    }
    findings.push_back({id,
                        best->severity,
                        {drills.begin(), drills.end()},
                        static_cast<std::size_t>(best->history - recording.drills.data()),
                        static_cast<int>(repeats.size()),
                        best->message,
                        best->evidence});
  }
  // Errors come first, and `killed` first of all, because it may have caused the others.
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
        "Give a --path that takes longer than {0}, or one that reads a request body.",
        show(idle_exit->longest()));
  for (const auto& [history, assessment] : round.assessments)
    if (history->has_jobs() && !history->setup_failure.empty() && !history->event(EventKind::none_waiting))
      return history->setup_failure;
  if (std::ranges::any_of(round.assessments, [](const auto& entry) { return entry.first->has_jobs(); }))
    return "No job ran long enough after the signal to prove a drain. Enqueue one that takes 500 ms or more.";
  const std::string nothing = "No drill found a fault, but none proved that it waits for work in flight. ";
  if (!scenario.at.empty())
    return nothing + "Leave out --at, or give one that is 50 ms or more before the response ends.";
  if (!scenario.drills.empty() && !scenario.all_drills)
    return nothing + "Leave out --drill, or give a --path that takes 100 ms or more.";
  if (scenario.hold)
    return fmt::format("{}Lower --hold, or give a --path that takes over {}.", nothing, show(*scenario.hold));
  return nothing +
         "Give a --path that waits 300 ms or more without blocking the server. Or give --dependency, so that "
         "stopdrill can hold the reply of the route's database or cache.";
}

/// What was proved, and what was not tested.
std::string why_passed(const Round& round) {
  const auto is_exit_only = [](const auto& entry) { return entry.first->traits.exit_only; };
  if (!round.proof)
    return std::ranges::any_of(round.assessments, is_exit_only) && round.faults.empty()
               ? "It exited normally and in time. Not tested: whether it finishes work in flight."
               : "It has only faults that are allowed or are warnings. No drain was proved.";
  const DrillTraits& traits = round.proof->traits;
  const std::string signal = "SIG" + name_of(round.proof->signal);
  const std::string drain = show(round.drain_shown.value_or(0s));
  if (round.baseline.endless && !traits.reloads)
    return fmt::format("It ended its open streams cleanly, within {} of {}.", drain, signal);
  const char* untested =
      round.proof->has_jobs() ? "jobs that take longer" : "requests that take longer (see --hold)";
  if (traits.spans_hook || traits.keeps_serving)
    return fmt::format(
        "No request of the {} drill was lost. The last completed {} after the {} began. Not tested: {}.",
        name_of(round.proof->name), drain, traits.reloads ? "reload" : "stop", untested);
  return fmt::format("It finished the work in flight, up to {} after {}. Not tested: {}.", drain, signal,
                     untested);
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
      result.unmet.push_back(fmt::format("expected the finding {}, but it was not found", name_of(id)));
  std::set<Outcome> seen;
  for (const JudgedDrill& history : result.drills)
    for (const auto& [outcome, count] : history.outcomes()) seen.insert(outcome);
  for (const Outcome outcome : expect.outcomes)
    if (!seen.contains(outcome))
      result.unmet.push_back(fmt::format("expected the outcome {}, but no request had it", name_of(outcome)));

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

/// The first doubt is the reason for the verdict. Other doubts about the scenario or the baseline are notes.
void explain_verdict(Result& result, const std::vector<Round>& rounds) {
  const auto note = [&](const std::string& text) {
    if (text != result.reason && !std::ranges::count(result.notes, text)) result.notes.push_back(text);
  };
  for (const Round& round : rounds) {
    if (result.reason.empty() && !round.doubts.empty()) result.reason = round.doubts.front();
    for (const std::string& doubt : result.scenario.doubts) note(doubt);
    if (!round.baseline.problem.empty()) note(round.baseline.problem);
    if (round.clashed)
      note(
          "Something went wrong only while instances ran side by side, so the drills were run again one at a "
          "time. The instances may share a file. Give --jobs 1 to skip the first try.");
    if (result.verdict == Verdict::pass && round.body_varies)
      note(
          "The response body varies, so only the words and numbers that never change were compared. Give "
          "--expect-body to check more.");
  }
  for (const Round& round : rounds)
    if (result.reason.empty() && round.verdict == Verdict::inconclusive && result.error.empty())
      result.reason = why_unproved(result.scenario, round);
  if (result.verdict != Verdict::pass) return;
  // A pass claims only what the weakest round proved.
  const Round& weakest = *std::ranges::min_element(rounds, {}, &Round::drain_shown);
  result.reason = why_passed(weakest);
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
