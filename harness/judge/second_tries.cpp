#include "judge/second_tries.hpp"

#include "history/thresholds.hpp"

namespace stopdrill {

const History* SecondTries::of(const History& history, std::span<const History* const> histories) {
  DrillSpec order = history;
  order.again = true;
  const auto found = std::ranges::find_if(histories, [&](const DrillSpec* one) { return *one == order; });
  return found == histories.end() || *found == &history ? nullptr : *found;
}

bool SecondTries::was_tried_again(const History& history) {
  if (history.again || of(history, histories_)) return true;
  DrillSpec order = history;
  order.again = true;
  round_.want(order);
  return false;
}

void SecondTries::confirm_faults() {
  forgive_early_signals();
  std::set<std::pair<FindingId, Severity>> kinds;
  for (const Round::Shown& shown : round_.faults) kinds.emplace(shown.fault.id, shown.severity);
  for (const auto& [id, severity] : kinds) confirm(id, severity);
}

void SecondTries::withdraw(const std::string& why, const std::function<bool(const Round::Shown&)>& test) {
  for (const Round::Shown& shown : round_.faults) {
    if (!test(shown)) continue;
    Withdrawn& entry = withdrawn[shown.history];
    entry.why = why;
    entry.requests.insert(entry.requests.end(), shown.fault.requests.begin(), shown.fault.requests.end());
  }
  std::erase_if(round_.faults, test);
}

/// A server may answer before it has installed its handler, and no deploy signals that soon. If it handled a
/// later signal, a drill in which it died of an earlier one gives way to a second try.
void SecondTries::forgive_early_signals() {
  const auto uptime = [](const History& one) {
    return one.time_of(EventKind::signal).value_or(0s) - one.time_of(EventKind::ready).value_or(0s);
  };
  const auto quiet = std::ranges::find(histories_, DrillName::quiet, &History::name);
  if (quiet == histories_.end() || (*quiet)->exit.value_or(Exit()).code != 0) return;
  const auto died_early = [&](const Round::Shown& shown) {
    const History& history = *shown.history;
    return history.exit && history.exit->signal == history.signal && history.name != DrillName::twice &&
           !history.again && shown.severity == Severity::error &&
           uptime(history) <= uptime(**quiet) - threshold::same_moment;
  };
  for (const Round::Shown& shown : round_.faults) {
    if (!died_early(shown)) continue;
    round_.handled_after = uptime(**quiet);
    was_tried_again(*shown.history);
  }
  withdraw("signalled before it had installed its handler, so tried again", died_early);
}

bool SecondTries::stands(const std::vector<const Round::Shown*>& all) const {
  const auto is_beyond_chance = [&](const Round::Shown* shown) {
    const Chance chance = shown->fault.chance;
    return chance == Chance::none || (chance == Chance::race ? all.size() > 1 : bodies_.certain);
  };
  const auto is_its_own = [](const Round::Shown* shown) {
    return !shown->fault.may_be_clash || shown->history->alone || shown->history->again;
  };
  return std::ranges::any_of(all, is_beyond_chance) && std::ranges::any_of(all, is_its_own);
}

void SecondTries::confirm(FindingId id, Severity severity) {
  const auto is_meant = [&](const Round::Shown& shown) {
    return shown.fault.id == id && shown.severity == severity;
  };
  std::vector<const Round::Shown*> all;
  for (const Round::Shown& shown : round_.faults)
    if (is_meant(shown)) all.push_back(&shown);
  if (stands(all)) return;

  const Round::Shown& heaviest = **std::ranges::max_element(all, {}, [](const Round::Shown* shown) {
    return std::pair(shown->fault.weight, shown->history->name);
  });
  const Fault& fault = heaviest.fault;
  const bool by_body = fault.chance == Chance::body;
  const bool only_beside_others = std::ranges::all_of(all, [](const Round::Shown* shown) {
    return shown->fault.may_be_clash && !shown->history->alone && !shown->history->again;
  });
  // A rare body that no other instance gave is what a varying route does.
  const bool matters = was_tried_again(*heaviest.history) && (!by_body || bodies_.recurs || bodies_.unlikely);
  if (matters && only_beside_others)
    run_in_turn();
  else if (matters && severity == Severity::error)
    round_.doubts.push_back(fault.message +
                            (by_body ? " That may be chance, since the body varies. Give --expect-body."
                                     : " That did not recur. Give --repeat to look for a race."));
  withdraw("not confirmed by a second try", is_meant);
}

void SecondTries::run_in_turn() {
  round_.clashed = true;
  for (const History* history : histories_)
    if (!history->alone && history->exit) was_tried_again(*history);
}

}  // namespace stopdrill
