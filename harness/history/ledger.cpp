#include <map>
#include <set>

#include "history/history.hpp"

namespace stopdrill {

Ledger Ledger::of(const History& history) {
  const std::set<std::string> ours(history.enqueued.begin(), history.enqueued.end());
  Ledger ledger;
  ledger.by_id =
      std::ranges::any_of(history.requests, [&](const Work& run) { return ours.contains(run.job); });

  std::map<std::string, int> finishes;
  for (const Work& run : history.requests) {
    // A shared queue may hold jobs from before.
    if (run.ending != Outcome::completed || (ledger.by_id && !ours.contains(run.job))) continue;
    if (++finishes[run.job] == 2) ledger.repeated_ids.push_back(run.job);
    ledger.marker_done |= run.by_replacement && (!ledger.by_id || run.job == history.enqueued.back());
  }
  if (ledger.by_id)
    for (const std::string& id : history.enqueued)
      if (!finishes.contains(id)) ledger.missing_ids.push_back(id);

  const int surplus = static_cast<int>(finishes.size()) - static_cast<int>(ours.size());
  ledger.missing = std::max(0, -surplus);
  ledger.repeated = static_cast<int>(ledger.repeated_ids.size()) + std::max(0, surplus);
  return ledger;
}

}  // namespace stopdrill
