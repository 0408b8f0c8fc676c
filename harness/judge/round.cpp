#include "judge/round.hpp"

#include <deque>

#include "advice/catalogue.hpp"
#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

/// The baseline drill, or its second try if it had one.
const History* quiet_in(const Round& round) {
  return round.find([&](const History& one) { return one.traits.is_baseline && !round.second_try_of(one); });
}

bool is_loss(FindingId id) {
  using enum FindingId;
  return id == dropped || id == truncated || id == wrong_response || id == dependency_closed ||
         id == unclean_close || id == job_interrupted || id == job_lost;
}

Severity severity_of(const Scenario& scenario, const Fault& fault) {
  using enum FindingId;
  const FindingId id = fault.id;
  if (std::ranges::count(scenario.allow, id)) return Severity::warning;
  if (scenario.strict) return Severity::error;
  // Many servers take a second signal as "quit now", on purpose.
  const bool forced = fault.history->traits.repeats_signal &&
                      !platform_named(scenario.platform).repeats_signal &&
                      (is_loss(id) || id == backlog_reset || id == crashed || id == cleanup_failed);
  return forced ? Severity::warning : std::max(fault.severity, entry(id).severity);
}

DrillSpec control_for(const History& history) {
  return {.name = DrillName::control,
          .repeat = history.repeat,
          .signal = history.signal,
          .longer = history.longer,
          .controls = traffic_of(history)};
}

/// Finds a history's faults and doubts, and asks for what would settle them.
void examine(Round& round, const JudgedHistory& drill) {
  const History& history = drill.history;
  Faults faults;
  for (const auto check : {check_requests, check_exit, check_jobs}) check(drill, faults);
  for (Fault& fault : faults) {
    fault.history = &history;
    round.faults.push_back(std::move(fault));
  }
  if (drill.has(RequestClass::needs_control)) round.want(control_for(history));

  if (round.second_try_of(history)) return;
  if (auto doubt = doubt_in(drill); !doubt.empty()) round.doubts.push_back(std::move(doubt));
  // Instances that share a file or a lock fail requests before any signal.
  const auto is_server_error = [&](const Work* work) {
    return work->ended < drill.stop.notified && (work->ending != Outcome::completed || work->status >= 500);
  };
  const bool bad_baseline =
      &history == quiet_in(round) && !round.baseline.problem.empty() &&
      std::ranges::any_of(round.baseline.answers, [](const Answer& one) { return one.first >= 500; });
  if (!history.alone && !history.controls &&
      (bad_baseline || std::ranges::any_of(drill.with(Excuse::without_signal), is_server_error)))
    round.require_second_try(history);
}

bool may_prove(const Scenario& scenario, const History& history) {
  const auto& better = history.traits.weaker_than;
  const auto& chosen = scenario.drills;
  return !better || !(scenario.all_drills || chosen.empty() || std::ranges::count(chosen, *better));
}

void assess(Round& round, const JudgedHistory& drill) {
  const History& history = drill.history;
  Round::Assessment& assessment = round.assessments[&history];
  for (const Work& work : history.requests) assessment.rulings.push_back(drill.ruling(work));
  for (const Work* work : drill.with(RequestClass::needs_control))
    if (work->ending == Outcome::completed && work->length < round.baseline.length)
      assessment.short_lengths.push_back(work->length);

  Proof proof = drill.has(RequestClass::needs_control) ? Proof() : proof_of(drill);
  const bool in_doubt = !assessment.why_withdrawn.empty();
  if (in_doubt) {
    for (const Work* work : assessment.withdrawn_requests)
      assessment.rulings[static_cast<std::size_t>(work - history.requests.data())].lost = false;
    if (round.second_try_of(history) || !proof.drain) proof = {};
    proof.why_not = assessment.why_withdrawn;
  }
  const bool needs_no_proof = history.traits.is_baseline || history.controls || history.traits.exit_only;
  if (!needs_no_proof && may_prove(drill.scenario, history)) {
    assessment.drain_shown = proof.drain;
    assessment.may_be_timer = proof.may_be_timer;
  }
  if (const auto& idle = round.baseline.idle_exit;
      idle && assessment.may_be_timer && drill.stop.closed != Stop::never)
    round.later_close = std::max(
        round.later_close, drill.stop.closed - drill.stop.drain - (idle->since_drain - idle->since_close));
  const bool idle_tested = history.traits.leaves_open == OpenConnection::idle &&
                           std::ranges::none_of(drill.with(Excuse::unfinished), [&](const Work* work) {
                             return work->ended >= drill.stop.drain;
                           });
  const bool reached =
      history.setup_failure.empty() && (proof.drain || (!in_doubt && (needs_no_proof || idle_tested)));

  Mark& mark = assessment.mark = reached ? Mark::ok : Mark::unproved;
  for (const Fault& fault : round.faults) {
    if (fault.history != &history) continue;
    if (fault.severity == Severity::error)
      mark = Mark::fail;
    else if (mark == Mark::ok || (mark == Mark::unproved && is_loss(fault.id)))
      mark = Mark::warn;
  }
  assessment.summary =
      summary_of(drill, mark, mark == Mark::unproved || (in_doubt && mark == Mark::ok) ? proof.why_not : "");
  if (assessment.drain_shown > round.drain_shown)
    std::tie(round.proof, round.drain_shown) = std::pair(&history, assessment.drain_shown);
}

void conclude(Round& round, const Scenario& scenario) {
  const auto& chosen = scenario.drills;
  const auto tested_only_exit = [&](DrillName drill) {
    return round.find([&](const History& one) {
      return one.name == drill && (one.traits.is_baseline || (one.traits.exit_only && one.exit));
    });
  };
  const bool exits_only = !scenario.all_drills && !chosen.empty() &&
                          std::ranges::all_of(chosen, tested_only_exit) &&
                          round.find([](const History& one) { return one.traits.exit_only; });
  const bool failed = std::ranges::count(round.faults, Severity::error, &Fault::severity) > 0;
  const bool allowed_loss = std::ranges::any_of(round.faults, [&](const Fault& fault) {
    return is_loss(fault.id) && std::ranges::count(scenario.allow, fault.id) > 0;
  });
  round.decisive = failed || round.proof || exits_only || allowed_loss;
  const bool passed = round.decisive && round.doubts.empty() && round.wanted.empty();
  round.verdict = failed ? Verdict::fail : passed ? Verdict::pass : Verdict::inconclusive;
}

}  // namespace

Round Round::of(const Scenario& scenario, std::span<const History* const> histories) {
  Round round{.histories = {histories.begin(), histories.end()}, .doubts = scenario.doubts};
  round.baseline = Baseline::of(scenario, quiet_in(round));
  if (!round.baseline.problem.empty()) round.doubts.push_back(round.baseline.problem);
  const BodyComparison bodies(scenario, round.baseline, histories);
  round.body_varies = bodies.vary();

  std::deque<JudgedHistory> drills;
  for (const History* history : histories) {
    const DrillSpec spec = control_for(*history);
    const History* control = round.find([&](const DrillSpec& one) { return one == spec; });
    examine(round, drills.emplace_back(scenario, round.baseline, bodies, *history, control));
  }
  for (Fault& fault : round.faults) fault.severity = severity_of(scenario, fault);
  round.confirm_faults(bodies);
  // The relay has shown why answers go wrong, so wrong answers in other drills have the same cause.
  if (std::ranges::count(round.faults, FindingId::dependency_closed, &Fault::id))
    for (Fault& fault : round.faults) {
      if (fault.id != FindingId::wrong_response) continue;
      fault = {.id = FindingId::dependency_closed, .history = fault.history};
      fault.severity = severity_of(scenario, fault);
    }
  for (const JudgedHistory& drill : drills) assess(round, drill);
  conclude(round, scenario);
  return round;
}

}  // namespace stopdrill
