#include "judge/summary.hpp"

#include <fmt/format.h>

#include "judge/phrases.hpp"

namespace stopdrill {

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
  // A drill that failed with nothing lost did so by its exit.
  const bool by_exit = judged_by_exit(history.name) ||
                       (history.mark == Mark::fail && std::ranges::none_of(history.requests, &Work::lost));
  if (const auto& exit = history.exit; exit && (text.empty() || exit->killed || by_exit))
    add(fmt::format("{} after {}", how_it_ended(*exit), show(exit->after)));
  if (history.mark == Mark::unproved && !proof.lack.empty()) add(proof.lack);
  return text.empty() ? "took the baseline" : text;
}

}  // namespace stopdrill
