#include "judge/second_tries.hpp"

#include "history/thresholds.hpp"

namespace stopdrill {

const History* SecondTries::of(const History& history, std::span<const History* const> histories) {
  DrillSpec spec = history;
  spec.again = true;
  const auto found = std::ranges::find_if(histories, [&](const DrillSpec* one) { return *one == spec; });
  return found == histories.end() || *found == &history ? nullptr : *found;
}

bool SecondTries::require_second_try(const History& history) {
  if (history.again || of(history, histories_)) return true;
  DrillSpec spec = history;
  spec.again = true;
  round_.want(spec);
  return false;
}

void SecondTries::confirm_faults() {
  forgive_early_signals();
  std::set<std::pair<FindingId, Severity>> kinds;
  for (const Round::DrillFault& seen : round_.faults) kinds.emplace(seen.fault.id, seen.severity);
  for (const auto& [id, severity] : kinds) confirm(id, severity);
}

void SecondTries::withdraw(const std::string& why,
                           const std::function<bool(const Round::DrillFault&)>& test) {
  for (const Round::DrillFault& seen : round_.faults) {
    if (!test(seen)) continue;
    Withdrawn& entry = withdrawn[seen.history];
    entry.why = why;
    entry.requests.insert(entry.requests.end(), seen.fault.requests.begin(), seen.fault.requests.end());
  }
  std::erase_if(round_.faults, test);
}

/// A server may answer before it has installed its handler, and no deploy signals that soon. If it handled a
/// later signal, a drill in which it died of an earlier one is replaced by a second try.
void SecondTries::forgive_early_signals() {
  const auto uptime = [](const History& one) {
    return one.time_of(EventKind::signal).value_or(0s) - one.time_of(EventKind::ready).value_or(0s);
  };
  const auto quiet =
      std::ranges::find_if(histories_, [](const History* one) { return one->traits.is_baseline; });
  if (quiet == histories_.end() || (*quiet)->exit.value_or(Exit()).code != 0) return;
  const auto died_early = [&](const Round::DrillFault& seen) {
    const History& history = *seen.history;
    return history.exit && history.exit->signal == history.signal && !history.traits.repeats_signal &&
           !history.again && seen.severity == Severity::error &&
           uptime(history) <= uptime(**quiet) - threshold::same_moment;
  };
  for (const Round::DrillFault& seen : round_.faults) {
    if (!died_early(seen)) continue;
    round_.handled_after = uptime(**quiet);
    require_second_try(*seen.history);
  }
  withdraw("the signal came before it had installed its handler, so the drill was run again", died_early);
}

void SecondTries::confirm(FindingId id, Severity severity) {
  const auto is_meant = [&](const Round::DrillFault& seen) {
    return seen.fault.id == id && seen.severity == severity;
  };
  std::vector<const Round::DrillFault*> all;
  for (const Round::DrillFault& seen : round_.faults)
    if (is_meant(seen)) all.push_back(&seen);
  const bool beyond_chance = std::ranges::any_of(all, [&](const Round::DrillFault* seen) {
    const OtherCause cause = seen->fault.other_cause;
    return cause == OtherCause::none || (cause == OtherCause::race ? all.size() > 1 : bodies_.certain);
  });
  const bool only_beside_others = std::ranges::all_of(all, [](const Round::DrillFault* seen) {
    return seen->fault.may_be_clash && !seen->history->alone && !seen->history->again;
  });
  if (beyond_chance && !only_beside_others) return;

  const Round::DrillFault& heaviest = **std::ranges::max_element(all, {}, [](const Round::DrillFault* seen) {
    return std::pair(seen->fault.weight, seen->history->name);
  });
  const Fault& fault = heaviest.fault;
  const bool by_body = fault.other_cause == OtherCause::varying_body;
  // A rare body that no other instance gave is normal for a route whose body varies.
  const bool matters =
      require_second_try(*heaviest.history) && (!by_body || bodies_.recurs || bodies_.unlikely);
  if (matters && only_beside_others) {
    round_.clashed = true;
    for (const History* history : histories_)
      if (!history->alone && history->exit) require_second_try(*history);
  } else if (matters && severity == Severity::error) {
    round_.doubts.push_back(fault.message +
                            (by_body ? " That may be chance, because the body varies. Give --expect-body."
                                     : " That did not happen again. Give --repeat to look for a race."));
  }
  withdraw("not counted, because a second try did not confirm it", is_meant);
}

}  // namespace stopdrill
