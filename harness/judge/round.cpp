#include "judge/round.hpp"

#include <deque>

#include "judge/catalogue.hpp"
#include "judge/second_tries.hpp"
#include "judge/summary.hpp"

namespace stopdrill {
namespace {

using Histories = std::span<const History* const>;

template <class Test>
const History* find(Histories histories, Test test) {
  const auto found = std::ranges::find_if(histories, [&](const History* history) { return test(*history); });
  return found == histories.end() ? nullptr : *found;
}

/// Its second try, if it had one.
const History* quiet_in(Histories histories) {
  return find(histories, [&](const History& one) {
    return one.name == DrillName::quiet && !SecondTries::of(one, histories);
  });
}

FindingId id_of(const Round::Shown& shown) { return shown.fault.id; }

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
  const bool forced = history.name == DrillName::twice && !platform_named(scenario.platform).repeats_signal &&
                      (is_loss(id) || id == backlog_reset || id == crashed || id == cleanup_failed);
  return forced ? Severity::warning : fault.severity.value_or(entry(id).severity);
}

class Assessor {
 public:
  Assessor(const Scenario& scenario, Histories histories)
      : scenario_(scenario),
        histories_(histories),
        round_{Baseline::of(scenario, quiet_in(histories))},
        bodies_(scenario, round_.baseline, histories),
        tries_(round_, bodies_, histories) {}

  Round run() && {
    round_.doubts = scenario_.doubts;
    if (!round_.baseline.problem.empty()) round_.doubts.push_back(round_.baseline.problem);
    round_.body_varies = !bodies_.are_identical();
    for (const History* history : histories_) examine(*history);
    tries_.confirm_faults();
    // The relay has shown why answers go wrong, so the other drills' wrong ones are the same cause.
    if (std::ranges::count(round_.faults, FindingId::dependency_closed, id_of))
      for (Round::Shown& shown : round_.faults) {
        if (id_of(shown) != FindingId::wrong_response) continue;
        shown.fault = {FindingId::dependency_closed};
        shown.severity = severity_of(scenario_, *shown.history, shown.fault);
      }
    for (const JudgedHistory& drill : cases_) assess(drill);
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
        cases_.emplace_back(scenario_, round_.baseline, bodies_, history,
                            find(histories_, [&](const DrillSpec& one) { return one == control; }));
    Faults faults;
    for (const auto check : {check_requests, check_exit, check_jobs}) check(drill, faults);
    for (Fault& fault : faults) {
      const Severity severity = severity_of(scenario_, history, fault);
      round_.faults.push_back({&history, std::move(fault), severity});
    }
    if (drill.has(RequestClass::pending)) round_.want(control);

    if (SecondTries::of(history, histories_)) return;
    if (auto doubt = doubt_in(drill); !doubt.empty()) round_.doubts.push_back(std::move(doubt));
    // Instances that share a file or a lock fail requests before any signal.
    const auto is_server_error = [&](const Work* work) {
      return work->ended < drill.stop.felt && (work->ending != Outcome::completed || work->status >= 500);
    };
    if (!history.alone && !history.controls &&
        std::ranges::any_of(drill.with(Excuse::without_signal), is_server_error))
      tries_.was_tried_again(history);
    if (&history == quiet_in(histories_) && !history.alone &&
        std::ranges::any_of(round_.baseline.answers, [](const Answer& one) { return one.first >= 500; }) &&
        !round_.baseline.problem.empty())
      tries_.was_tried_again(history);
  }

  /// Beside `handler` these keep less work arriving, or none in flight, and so say less than it does.
  bool may_prove(const History& history) const {
    const auto& chosen = scenario_.drills;
    const bool has_handler =
        scenario_.all_drills || chosen.empty() || std::ranges::count(chosen, DrillName::handler);
    return !has_handler || (history.name != DrillName::keepalive && history.name != DrillName::routing);
  }

  void assess(const JudgedHistory& drill) {
    const History& history = drill.history;
    Round::Assessment& assessment = round_.assessments[&history];
    for (const Work& work : history.requests) assessment.rulings.push_back(drill.ruling(work));
    for (const Work* work : drill.with(RequestClass::pending))
      if (work->ending == Outcome::completed && work->length < round_.baseline.length)
        assessment.short_lengths.push_back(work->length);

    Proof proof = proof_of(drill);
    if (drill.has(RequestClass::pending)) proof = {};
    const auto withdrawn = tries_.withdrawn.find(&history);
    const bool in_doubt = withdrawn != tries_.withdrawn.end();
    if (in_doubt) {
      for (const Work* work : withdrawn->second.requests)
        assessment.rulings[static_cast<std::size_t>(work - history.requests.data())].lost = false;
      if (SecondTries::of(history, histories_) || !proof.drain) proof = {.lack = withdrawn->second.why};
    }
    const bool needs_no_proof =
        history.name == DrillName::quiet || history.controls || judged_by_exit(history.name);
    if (!needs_no_proof && may_prove(history)) {
      assessment.drain_shown = proof.drain;
      assessment.may_be_timer = proof.may_be_timer;
    }
    const bool idle_tested = history.name == DrillName::keepalive &&
                             std::ranges::none_of(drill.with(Excuse::unfinished), [&](const Work* work) {
                               return work->ended >= drill.stop.drain;
                             });
    const bool reached =
        history.setup_failure.empty() && (proof.drain || (!in_doubt && (needs_no_proof || idle_tested)));

    Mark& mark = assessment.mark = reached ? Mark::ok : Mark::unproved;
    for (const Round::Shown& shown : round_.faults) {
      if (shown.history != &history) continue;
      if (shown.severity == Severity::error)
        mark = Mark::fail;
      else if (mark == Mark::ok || (mark == Mark::unproved && is_loss(shown.fault.id)))
        mark = Mark::warn;
    }
    assessment.summary = summary_of(drill, mark, proof);
    if (assessment.drain_shown > round_.drain_shown)
      std::tie(round_.proof, round_.drain_shown) = std::pair(&history, assessment.drain_shown);
  }

  void conclude() {
    const auto& chosen = scenario_.drills;
    const auto ended_in_time = [&](DrillName drill) {
      return drill == DrillName::quiet || (judged_by_exit(drill) && find(histories_, [&](const History& one) {
                                             return one.name == drill && one.exit;
                                           }));
    };
    const bool exits_only = !scenario_.all_drills && std::ranges::any_of(chosen, judged_by_exit) &&
                            std::ranges::all_of(chosen, ended_in_time);
    const bool failed = std::ranges::count(round_.faults, Severity::error, &Round::Shown::severity) > 0;
    const bool allowed_loss = std::ranges::any_of(round_.faults, [&](const Round::Shown& shown) {
      return is_loss(id_of(shown)) && std::ranges::count(scenario_.allow, id_of(shown)) > 0;
    });
    round_.decisive = failed || round_.proof || exits_only || allowed_loss;
    const bool passed = round_.decisive && round_.doubts.empty() && round_.wanted.empty();
    round_.verdict = failed ? Verdict::fail : passed ? Verdict::pass : Verdict::inconclusive;
  }

  const Scenario& scenario_;
  Histories histories_;
  Round round_;
  const Bodies bodies_;
  SecondTries tries_;
  std::deque<JudgedHistory> cases_;
};

}  // namespace

Round Round::of(const Scenario& scenario, std::span<const History* const> histories) {
  return Assessor(scenario, histories).run();
}

void Round::want(const DrillSpec& order) {
  if (!std::ranges::count(wanted, order)) wanted.push_back(order);
}

}  // namespace stopdrill
