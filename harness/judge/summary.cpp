#include "judge/summary.hpp"

#include <fmt/format.h>

#include "judge/phrases.hpp"

namespace stopdrill {

std::string summary_of(const JudgedHistory& drill, Mark mark, const Proof& proof) {
  const History& history = drill.history;
  if (history.controls)
    return fmt::format("{} as in {}, with no signal", count_of(history.requests.size(), "request"),
                       name_of(*history.controls));
  if (!history.setup_failure.empty()) return history.setup_failure;

  const bool spans_hook = history.name == DrillName::routing || history.name == DrillName::rollout;
  const Time from = spans_hook ? drill.stop.began : drill.stop.drain;
  Requests in_flight, others;
  bool lost = false;
  for (const Work& work : history.requests) {
    const Ruling ruling = drill.ruling(work);
    lost |= ruling.lost;
    if (!work.by_replacement && (work.ended >= from || ruling.lost))
      (history.is_in_flight(work) ? in_flight : others).push_back(&work);
  }
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : "; ") + part; };
  if (!in_flight.empty()) add(fmt::format("{} in flight: {}", in_flight.size(), tally(drill, in_flight)));
  if (!others.empty()) add(fmt::format("{}{}", in_flight.empty() ? "" : "then ", tally(drill, others)));
  // A drill that failed with nothing lost did so by its exit.
  const bool by_exit = judged_by_exit(history.name) || (mark == Mark::fail && !lost);
  if (const auto& exit = history.exit; exit && (text.empty() || exit->killed || by_exit))
    add(fmt::format("{} after {}", how_it_ended(*exit), show(exit->after)));
  if (mark == Mark::unproved && !proof.lack.empty()) add(proof.lack);
  return text.empty() ? "took the baseline" : text;
}

}  // namespace stopdrill
