#include "judge/round.hpp"

#include <fmt/format.h>

#include "judge/catalogue.hpp"
#include "judge/summary.hpp"

namespace stopdrill {
namespace {

template <class Test>
const History* find(std::span<History* const> histories, Test test) {
  const auto found = std::ranges::find_if(histories, [&](const History* history) { return test(*history); });
  return found == histories.end() ? nullptr : *found;
}

FindingId id_of(const Round::Shown& shown) { return shown.fault.id; }

bool is_loss(FindingId id) {
  using enum FindingId;
  return id == dropped || id == truncated || id == wrong_response || id == dependency_closed ||
         id == unclean_close || id == job_interrupted || id == job_lost;
}

Severity severity_of(const Scenario& scenario, const History& history, FindingId id) {
  if (std::ranges::count(scenario.allow, id)) return Severity::warning;
  if (scenario.strict) return Severity::error;
  // Many servers take a second signal as "quit now", on purpose.
  const bool forced = history.name == Drill::twice && !platform_named(scenario.platform).repeats_signal &&
                      (is_loss(id) || id == FindingId::crashed || id == FindingId::cleanup_failed);
  return forced ? Severity::warning : entry(id).severity;
}

class Assessor {
 public:
  Assessor(const Scenario& scenario, std::span<History* const> histories)
      : scenario_(scenario), histories_(histories) {
    round_.baseline =
        Baseline::of(scenario, find(histories, [](const History& one) { return one.name == Drill::quiet; }));
    round_.baseline.find_rewordings(histories);
    if (!round_.baseline.problem.empty()) round_.doubts.push_back(round_.baseline.problem);
  }

  Round run() && {
    for (History* history : histories_) weigh(*history);
    // The relay has shown why answers go wrong, so the other drills' wrong ones are the same cause.
    if (std::ranges::count(round_.faults, FindingId::dependency_closed, id_of))
      std::erase_if(round_.faults,
                    [](const auto& shown) { return id_of(shown) == FindingId::wrong_response; });
    forgive_early_signals();
    for (const FindingId id : {FindingId::wrong_response, FindingId::crashed}) confirm(id);
    conclude();
    return std::move(round_);
  }

 private:
  void want(const Order& order) {
    if (!std::ranges::count(round_.wanted, order)) round_.wanted.push_back(order);
  }

  void weigh(History& history) {
    const Drill traffic = traffic_of(history);
    const Case drill(scenario_, round_.baseline, history,
                     find(histories_, [&](const History& one) { return one.controls == traffic; }));
    for (std::size_t i = 0; i < history.requests.size(); ++i) {
      history.requests[i].outcome = drill.outcome(i);
      history.requests[i].lost = drill.is_lost(i);
    }

    Faults faults;
    for (const auto check : {check_requests, check_exit, check_jobs}) check(drill, faults);
    const bool unsettled =
        drill.has(Fate::odd_status) || drill.has(Fate::odd_body) || drill.has(Fate::odd_loss);
    if (unsettled)
      want({.name = Drill::control, .repeat = history.repeat, .signal = history.signal, .controls = traffic});
    if (auto doubt = doubt_in(drill); !doubt.empty()) round_.doubts.push_back(std::move(doubt));

    const Proof proof = proof_of(drill);
    const bool needs_no_proof =
        history.name == Drill::quiet || history.controls || judged_by_exit(history.name);
    history.drain_shown = unsettled || needs_no_proof ? std::nullopt : proof.drain;
    const bool reached =
        history.unstaged.empty() && (needs_no_proof || history.drain_shown ||
                                     (history.name == Drill::keepalive && !drill.has(Fate::declined)));
    history.mark = reached ? Mark::ok : Mark::unproved;
    for (Fault& fault : faults) {
      const Severity severity = severity_of(scenario_, history, fault.id);
      if (severity == Severity::error)
        history.mark = Mark::fail;
      else if (history.mark == Mark::ok || (history.mark == Mark::unproved && is_loss(fault.id)))
        history.mark = Mark::warn;
      round_.faults.push_back({&history, std::move(fault), severity});
    }
    history.summary = summary_of(drill, proof);
  }

  /// If not, asks for that.
  bool was_tried_again(Order order) {
    order.again = true;
    if (find(histories_, [&](const Order& one) { return one == order; })) return true;
    want(order);
    return false;
  }

  /// A server may answer before it has installed its handler, and no deploy signals that soon. If it handled
  /// a later signal, a drill in which it died of an earlier one gives way to a second try.
  void forgive_early_signals() {
    const auto uptime = [](const History& one) {
      return one.time_of(EventKind::signal).value_or(0s) - one.time_of(EventKind::ready).value_or(0s);
    };
    const History* quiet = find(histories_, [](const History& one) { return one.name == Drill::quiet; });
    if (!quiet || !quiet->exit || quiet->exit->code != 0) return;
    for (History* history : histories_) {
      const bool died =
          history->exit && history->exit->signal == history->signal && history->name != Drill::twice;
      if (!died || history->again || history->mark != Mark::fail || uptime(*history) > uptime(*quiet) - 50ms)
        continue;
      round_.handled_after = uptime(*quiet);
      was_tried_again(*history);
      std::erase_if(round_.faults, [&](const Round::Shown& shown) { return shown.history == history; });
      history->mark = Mark::unproved;
      history->summary = "signalled before it had installed its handler, so tried again";
    }
  }

  /// Another instance could have caused this fault, so it stands only if it shows on one that ran alone.
  void confirm(FindingId id) {
    const Round::Shown* heaviest = nullptr;
    for (const auto& shown : round_.faults) {
      if (shown.fault.id != id) continue;
      if (shown.history->again || (shown.history->alone && !shown.fault.may_be_chance)) return;
      if (!heaviest || shown.fault.weight > heaviest->fault.weight) heaviest = &shown;
    }
    if (!heaviest) return;
    if (was_tried_again(*heaviest->history) && heaviest->severity == Severity::error)
      round_.doubts.push_back(
          heaviest->fault.may_be_chance
              ? heaviest->fault.message +
                    " That did not recur. If the body changes from time to time, give --expect-body."
              : fmt::format("{} That did not recur when it ran alone, so instances may have disturbed each "
                            "other. Give --jobs 1, and --repeat to look for a race.",
                            heaviest->fault.message));
    std::erase_if(round_.faults, [&](const Round::Shown& shown) { return shown.fault.id == id; });
  }

  void conclude() {
    // Beside `handler` these keep less work arriving, or none in flight, and so say less than it does.
    const bool has_handler =
        find(histories_, [](const History& one) { return one.name == Drill::handler; }) ||
        scenario_.all_drills || scenario_.drills.empty();
    for (History* history : histories_) {
      if (has_handler && (history->name == Drill::keepalive || history->name == Drill::routing))
        history->drain_shown.reset();
      if (history->drain_shown > (round_.proof ? round_.proof->drain_shown : std::nullopt))
        round_.proof = history;
    }
    const auto& chosen = scenario_.drills;
    const auto ended_in_time = [&](Drill drill) {
      return drill == Drill::quiet || (judged_by_exit(drill) && find(histories_, [&](const History& one) {
                                         return one.name == drill && one.exit;
                                       }));
    };
    const bool exits_only = !scenario_.all_drills && std::ranges::any_of(chosen, judged_by_exit) &&
                            std::ranges::all_of(chosen, ended_in_time);

    bool failed = false;
    bool allowed_loss = false;
    for (const auto& shown : round_.faults) {
      failed |= shown.severity == Severity::error;
      allowed_loss |= is_loss(shown.fault.id) && std::ranges::count(scenario_.allow, shown.fault.id) > 0;
    }
    round_.decisive = failed || round_.proof || exits_only || allowed_loss;
    const bool passed = round_.decisive && round_.doubts.empty() && round_.wanted.empty();
    round_.verdict = failed ? Verdict::fail : passed ? Verdict::pass : Verdict::inconclusive;
  }

  const Scenario& scenario_;
  std::span<History* const> histories_;
  Round round_;
};

}  // namespace

Round Round::of(const Scenario& scenario, std::span<History* const> histories) {
  return Assessor(scenario, histories).run();
}

std::vector<std::uint64_t> lengths_in_doubt(const Scenario& scenario, const Baseline& baseline,
                                            const History& history) {
  std::vector<std::uint64_t> lengths;
  for (const Work* work : Case(scenario, baseline, history, nullptr).with(Fate::odd_body))
    if (work->length < baseline.length) lengths.push_back(work->length);
  return lengths;
}

}  // namespace stopdrill
