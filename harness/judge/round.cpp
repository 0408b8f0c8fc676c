#include "judge/round.hpp"

#include <fmt/format.h>

#include "judge/catalogue.hpp"
#include "judge/phrases.hpp"
#include "judge/proof.hpp"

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

std::string summary_of(const Case& drill, const Proof& proof) {
  const History& history = drill.history;
  if (history.controls)
    return fmt::format("{} as in {}, with no signal", count_of(history.requests.size(), "request"),
                       name_of(*history.controls));
  if (!history.unstaged.empty()) return history.unstaged;
  std::vector<const Work*> in_flight, later;
  for (const Work& work : history.requests)
    if (drill.stop_began() && work.ended >= drill.stop_began() && !work.by_replacement)
      (history.in_flight(work) ? in_flight : later).push_back(&work);

  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : "; ") + part; };
  if (!in_flight.empty()) add(fmt::format("{} in flight: {}", in_flight.size(), tally(in_flight)));
  if (!later.empty()) add(fmt::format("{}{}", in_flight.empty() ? "" : "then ", tally(later)));
  if (const auto& exit = history.exit; exit && (text.empty() || exit->killed || judged_by_exit(history.name)))
    add(fmt::format("{} after {}", how_it_ended(*exit), show(exit->after)));
  if (history.mark == Mark::unproved && !proof.lack.empty()) add(proof.lack);
  return text.empty() ? "took the baseline" : text;
}

class Assessor {
 public:
  Assessor(const Scenario& scenario, std::span<History* const> histories)
      : scenario_(scenario), histories_(histories) {
    round_.baseline =
        Baseline::of(scenario, find(histories, [](const History& one) { return one.name == Drill::quiet; }));
    if (!round_.baseline.problem.empty()) round_.doubts.push_back(round_.baseline.problem);
  }

  Round run() && {
    for (History* history : histories_) weigh(*history);
    // The relay has shown why answers go wrong, so the other drills' wrong ones are the same cause.
    if (std::ranges::count(round_.faults, FindingId::dependency_closed, id_of))
      std::erase_if(round_.faults,
                    [](const auto& shown) { return id_of(shown) == FindingId::wrong_response; });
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
    for (std::size_t i = 0; i < history.requests.size(); ++i) history.requests[i].outcome = drill.outcome(i);

    Faults faults;
    for (const auto check : {check_requests, check_exit, check_jobs}) check(drill, faults);
    const bool unsettled = drill.has(Fate::odd_status) || drill.has(Fate::odd_body);
    if (unsettled)
      want({.name = Drill::control, .repeat = history.repeat, .signal = history.signal, .controls = traffic});
    // What only our own hold provokes, such as a client's time-out, spoils that drill and no other.
    if (drill.has(Fate::natural) && traffic == Drill::handler)
      round_.doubts.push_back(
          fmt::format("{} comes with no signal too, so it cannot be laid to the shutdown. Lower -c, "
                      "choose another --path, or name it in --expect-status.",
                      "The answer " + show(answer_of(*drill.with(Fate::natural)[0]))));
    if (drill.has(Fate::unwitnessed) && drill.has(Fate::served))
      round_.doubts.emplace_back(
          "Some requests were lost, and on this engine nothing shows whether the server had read "
          "them. Run stopdrill on the engine's own machine, or give -c 1.");

    const Proof proof = proof_of(drill);
    const bool needs_no_proof =
        history.name == Drill::quiet || history.controls || judged_by_exit(history.name);
    history.drain_shown = unsettled || needs_no_proof ? std::nullopt : proof.drain;
    const bool reached = history.unstaged.empty() &&
                         (needs_no_proof || history.drain_shown || history.name == Drill::keepalive);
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

  /// Another instance could have caused this fault, so it stands only if it shows on one that ran alone.
  void confirm(FindingId id) {
    const Round::Shown* heaviest = nullptr;
    for (const auto& shown : round_.faults) {
      if (shown.fault.id != id) continue;
      if (shown.history->alone) return;
      if (!heaviest || shown.fault.weight > heaviest->fault.weight) heaviest = &shown;
    }
    if (!heaviest) return;
    Order second = *heaviest->history;
    second.again = true;
    if (!find(histories_, [&](const Order& one) { return one == second; }))
      want(second);
    else if (heaviest->severity == Severity::error)
      round_.doubts.push_back(
          fmt::format("{} That did not recur when it ran alone, so instances may have disturbed each "
                      "other. Give --jobs 1, and --repeat to look for a race.",
                      heaviest->fault.message));
    std::erase_if(round_.faults, [&](const Round::Shown& shown) { return shown.fault.id == id; });
  }

  void conclude() {
    // Beside `handler` these keep less work arriving, or none in flight, and so say less than it does.
    const bool has_handler =
        find(histories_, [](const History& one) { return one.name == Drill::handler; }) ||
        scenario_.all_drills || scenario_.drills.empty();
    for (const History* history : histories_) {
      const bool lesser = history->name == Drill::keepalive || history->name == Drill::routing;
      if (history->drain_shown && !(lesser && has_handler) &&
          (!round_.proof || history->drain_shown > round_.proof->drain_shown))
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
      allowed_loss |= is_loss(shown.fault.id) && (std::ranges::count(scenario_.allow, shown.fault.id) ||
                                                  chosen == std::vector{Drill::twice});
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
