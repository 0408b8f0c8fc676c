#include "judge/round.hpp"

#include <deque>

#include "advice/catalogue.hpp"
#include "judge/phrases.hpp"
#include "judge/proof.hpp"
#include "judge/second_tries.hpp"

namespace stopdrill {
namespace {

using Histories = std::span<const History* const>;

template <class Test>
const History* find(Histories histories, Test test) {
  const auto found = std::ranges::find_if(histories, [&](const History* history) { return test(*history); });
  return found == histories.end() ? nullptr : *found;
}

/// The baseline drill, or its second try if it had one.
const History* quiet_in(Histories histories) {
  return find(histories,
              [&](const History& one) { return one.traits.is_baseline && !SecondTries::of(one, histories); });
}

FindingId id_of(const Round::DrillFault& seen) { return seen.fault.id; }

bool is_loss(FindingId id) {
  using enum FindingId;
  return id == dropped || id == truncated || id == wrong_response || id == dependency_closed ||
         id == unclean_close || id == job_interrupted || id == job_lost;
}

Severity severity_of(const Scenario& scenario, const History& history, const Fault& fault) {
  using enum FindingId;
  const FindingId id = fault.id;
  if (std::ranges::count(scenario.allow, id)) return Severity::warning;
  if (scenario.strict) return Severity::error;
  // Many servers take a second signal as "quit now", on purpose.
  const bool forced = history.traits.repeats_signal && !platform_named(scenario.platform).repeats_signal &&
                      (is_loss(id) || id == backlog_reset || id == crashed || id == cleanup_failed);
  return forced ? Severity::warning : fault.severity.value_or(entry(id).severity);
}

/// Builds a `Round` from its histories.
class RoundJudge {
 public:
  RoundJudge(const Scenario& scenario, Histories histories)
      : scenario_(scenario),
        histories_(histories),
        round_{Baseline::of(scenario, quiet_in(histories))},
        bodies_(scenario, round_.baseline, histories),
        tries_(round_, bodies_, histories) {}

  Round run() && {
    round_.doubts = scenario_.doubts;
    if (!round_.baseline.problem.empty()) round_.doubts.push_back(round_.baseline.problem);
    round_.body_varies = bodies_.vary();
    for (const History* history : histories_) examine(*history);
    tries_.confirm_faults();
    // The relay has shown why answers go wrong, so wrong answers in other drills have the same cause.
    if (std::ranges::count(round_.faults, FindingId::dependency_closed, id_of))
      for (Round::DrillFault& seen : round_.faults) {
        if (id_of(seen) != FindingId::wrong_response) continue;
        seen.fault = {FindingId::dependency_closed};
        seen.severity = severity_of(scenario_, *seen.history, seen.fault);
      }
    for (const JudgedHistory& drill : drills_) assess(drill);
    conclude();
    return std::move(round_);
  }

 private:
  /// Finds a history's faults and doubts, and asks for what would settle them.
  void examine(const History& history) {
    const DrillSpec control{.name = DrillName::control,
                            .repeat = history.repeat,
                            .signal = history.signal,
                            .longer = history.longer,
                            .controls = traffic_of(history)};
    const JudgedHistory& drill =
        drills_.emplace_back(scenario_, round_.baseline, bodies_, history,
                             find(histories_, [&](const DrillSpec& one) { return one == control; }));
    Faults faults;
    for (const auto check : {check_requests, check_exit, check_jobs}) check(drill, faults);
    for (Fault& fault : faults) {
      const Severity severity = severity_of(scenario_, history, fault);
      round_.faults.push_back({&history, std::move(fault), severity});
    }
    if (drill.has(RequestClass::needs_control)) round_.want(control);

    if (SecondTries::of(history, histories_)) return;
    if (auto doubt = doubt_in(drill); !doubt.empty()) round_.doubts.push_back(std::move(doubt));
    // Instances that share a file or a lock fail requests before any signal.
    const auto is_server_error = [&](const Work* work) {
      return work->ended < drill.stop.notified && (work->ending != Outcome::completed || work->status >= 500);
    };
    const bool bad_baseline =
        &history == quiet_in(histories_) && !round_.baseline.problem.empty() &&
        std::ranges::any_of(round_.baseline.answers, [](const Answer& one) { return one.first >= 500; });
    if (!history.alone && !history.controls &&
        (bad_baseline || std::ranges::any_of(drill.with(Excuse::without_signal), is_server_error)))
      tries_.require_second_try(history);
  }

  bool may_prove(const History& history) const {
    const auto& better = history.traits.weaker_than;
    const auto& chosen = scenario_.drills;
    return !better || !(scenario_.all_drills || chosen.empty() || std::ranges::count(chosen, *better));
  }

  void assess(const JudgedHistory& drill) {
    const History& history = drill.history;
    Round::Assessment& assessment = round_.assessments[&history];
    for (const Work& work : history.requests) assessment.rulings.push_back(drill.ruling(work));
    for (const Work* work : drill.with(RequestClass::needs_control))
      if (work->ending == Outcome::completed && work->length < round_.baseline.length)
        assessment.short_lengths.push_back(work->length);

    Proof proof = drill.has(RequestClass::needs_control) ? Proof() : proof_of(drill);
    const auto withdrawn = tries_.withdrawn.find(&history);
    const bool in_doubt = withdrawn != tries_.withdrawn.end();
    if (in_doubt) {
      for (const Work* work : withdrawn->second.requests)
        assessment.rulings[static_cast<std::size_t>(work - history.requests.data())].lost = false;
      if (SecondTries::of(history, histories_) || !proof.drain) proof = {};
      proof.why_not = withdrawn->second.why;
    }
    const bool needs_no_proof = history.traits.is_baseline || history.controls || history.traits.exit_only;
    if (!needs_no_proof && may_prove(history)) {
      assessment.drain_shown = proof.drain;
      assessment.may_be_timer = proof.may_be_timer;
    }
    if (const auto& idle = round_.baseline.idle_exit;
        idle && assessment.may_be_timer && drill.stop.closed != Stop::never)
      round_.later_close = std::max(
          round_.later_close, drill.stop.closed - drill.stop.drain - (idle->since_drain - idle->since_close));
    const bool idle_tested = history.traits.leaves_open == OpenConnection::idle &&
                             std::ranges::none_of(drill.with(Excuse::unfinished), [&](const Work* work) {
                               return work->ended >= drill.stop.drain;
                             });
    const bool reached =
        history.setup_failure.empty() && (proof.drain || (!in_doubt && (needs_no_proof || idle_tested)));

    Mark& mark = assessment.mark = reached ? Mark::ok : Mark::unproved;
    for (const Round::DrillFault& seen : round_.faults) {
      if (seen.history != &history) continue;
      if (seen.severity == Severity::error)
        mark = Mark::fail;
      else if (mark == Mark::ok || (mark == Mark::unproved && is_loss(seen.fault.id)))
        mark = Mark::warn;
    }
    assessment.summary = summary_of(
        drill, mark, mark == Mark::unproved || (in_doubt && mark == Mark::ok) ? proof.why_not : "");
    if (assessment.drain_shown > round_.drain_shown)
      std::tie(round_.proof, round_.drain_shown) = std::pair(&history, assessment.drain_shown);
  }

  void conclude() {
    const auto& chosen = scenario_.drills;
    const auto tested_only_exit = [&](DrillName drill) {
      return find(histories_, [&](const History& one) {
        return one.name == drill && (one.traits.is_baseline || (one.traits.exit_only && one.exit));
      });
    };
    const bool exits_only = !scenario_.all_drills && !chosen.empty() &&
                            std::ranges::all_of(chosen, tested_only_exit) &&
                            find(histories_, [](const History& one) { return one.traits.exit_only; });
    const bool failed = std::ranges::count(round_.faults, Severity::error, &Round::DrillFault::severity) > 0;
    const bool allowed_loss = std::ranges::any_of(round_.faults, [&](const Round::DrillFault& seen) {
      return is_loss(id_of(seen)) && std::ranges::count(scenario_.allow, id_of(seen)) > 0;
    });
    round_.decisive = failed || round_.proof || exits_only || allowed_loss;
    const bool passed = round_.decisive && round_.doubts.empty() && round_.wanted.empty();
    round_.verdict = failed ? Verdict::fail : passed ? Verdict::pass : Verdict::inconclusive;
  }

  const Scenario& scenario_;
  Histories histories_;
  Round round_;
  const BodyComparison bodies_;
  SecondTries tries_;
  std::deque<JudgedHistory> drills_;
};

}  // namespace

Round Round::of(const Scenario& scenario, std::span<const History* const> histories) {
  return RoundJudge(scenario, histories).run();
}

}  // namespace stopdrill
