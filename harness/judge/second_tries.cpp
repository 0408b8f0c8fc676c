// Decides which of a round's faults are confirmed. If chance, another instance or too early a signal could
// explain a fault, it is withdrawn until a second try, run alone, shows it too.
#include "history/thresholds.hpp"
#include "judge/round.hpp"

namespace stopdrill {
namespace {

void withdraw(Round& round, const std::string& why, auto test) {
  for (const Fault& fault : round.faults) {
    if (!test(fault)) continue;
    Round::Assessment& assessment = round.assessments[fault.history];
    assessment.why_withdrawn = why;
    std::ranges::copy(fault.requests, std::back_inserter(assessment.withdrawn_requests));
  }
  std::erase_if(round.faults, test);
}

/// A server may answer before it has installed its handler, and no deploy signals that soon. If it handled a
/// later signal, a drill in which it died of an earlier one is replaced by a second try.
void forgive_early_signals(Round& round) {
  const auto uptime = [](const History& one) {
    return one.time_of(EventKind::signal).value_or(0s) - one.time_of(EventKind::ready).value_or(0s);
  };
  const History* quiet = round.find([](const History& one) { return one.traits.is_baseline; });
  if (!quiet || quiet->exit.value_or(Exit()).code != 0) return;
  const auto died_early = [&](const Fault& fault) {
    const History& history = *fault.history;
    return history.exit && history.exit->signal == history.signal && !history.traits.repeats_signal &&
           !history.again && fault.severity == Severity::error &&
           uptime(history) <= uptime(*quiet) - threshold::same_moment;
  };
  for (const Fault& fault : round.faults) {
    if (!died_early(fault)) continue;
    round.handled_after = uptime(*quiet);
    round.require_second_try(*fault.history);
  }
  withdraw(round, "the signal came before it had installed its handler, so the drill was run again",
           died_early);
}

void confirm(Round& round, const BodyComparison& bodies, FindingId id, Severity severity) {
  const auto is_meant = [&](const Fault& fault) { return fault.id == id && fault.severity == severity; };
  std::vector<const Fault*> all;
  for (const Fault& fault : round.faults)
    if (is_meant(fault)) all.push_back(&fault);
  const bool beyond_chance = std::ranges::any_of(all, [&](const Fault* fault) {
    const OtherCause cause = fault->other_cause;
    return cause == OtherCause::none || (cause == OtherCause::race ? all.size() > 1 : bodies.certain);
  });
  const bool only_beside_others = std::ranges::all_of(all, [](const Fault* fault) {
    return fault->may_be_clash && !fault->history->alone && !fault->history->again;
  });
  if (beyond_chance && !only_beside_others) return;

  const Fault& heaviest = **std::ranges::max_element(
      all, {}, [](const Fault* fault) { return std::pair(fault->weight, fault->history->name); });
  const bool by_body = heaviest.other_cause == OtherCause::varying_body;
  // A rare body that no other instance gave is normal for a route whose body varies.
  const bool matters =
      round.require_second_try(*heaviest.history) && (!by_body || bodies.recurs || bodies.unlikely);
  if (matters && only_beside_others) {
    round.clashed = true;
    for (const History* history : round.histories)
      if (!history->alone && history->exit) round.require_second_try(*history);
  } else if (matters && severity == Severity::error) {
    round.doubts.push_back(heaviest.message +
                           (by_body ? " That may be chance, because the body varies. Give --expect-body."
                                    : " That did not happen again. Give --repeat to look for a race."));
  }
  withdraw(round, "not counted, because a second try did not confirm it", is_meant);
}

}  // namespace

const History* Round::second_try_of(const History& history) const {
  DrillSpec spec = history;
  spec.again = true;
  const History* found = find([&](const DrillSpec& one) { return one == spec; });
  return found == &history ? nullptr : found;
}

bool Round::require_second_try(const History& history) {
  if (history.again || second_try_of(history)) return true;
  DrillSpec spec = history;
  spec.again = true;
  want(spec);
  return false;
}

void Round::confirm_faults(const BodyComparison& bodies) {
  forgive_early_signals(*this);
  std::set<std::pair<FindingId, Severity>> kinds;
  for (const Fault& fault : faults) kinds.emplace(fault.id, fault.severity);
  for (const auto& [id, severity] : kinds) confirm(*this, bodies, id, severity);
}

}  // namespace stopdrill
