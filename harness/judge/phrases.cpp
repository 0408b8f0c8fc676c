#include "judge/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace stopdrill {

std::string summary_of(const JudgedHistory& drill, Mark mark, const std::string& remark) {
  const History& history = drill.history;
  if (history.controls)
    return fmt::format("{} as in {}, with no signal", count_of(history.requests.size(), "request"),
                       name_of(*history.controls));
  if (!history.setup_failure.empty()) return history.setup_failure;

  Requests in_flight, others;
  bool lost = false;
  for (const Work& work : history.requests) {
    const Ruling ruling = drill.ruling(work);
    lost |= ruling.lost;
    if (!work.by_replacement && (work.ended >= drill.stop.tested_from || ruling.lost))
      (history.is_in_flight(work) ? in_flight : others).push_back(&work);
  }
  std::vector<std::string> parts;
  if (!in_flight.empty())
    parts.push_back(fmt::format("{} in flight: {}", in_flight.size(), list_outcomes(drill, in_flight)));
  if (!others.empty()) parts.push_back((in_flight.empty() ? "" : "then ") + list_outcomes(drill, others));
  // If a drill failed and nothing was lost, its exit is the reason.
  const bool by_exit = history.traits.exit_only || (mark == Mark::fail && !lost);
  if (const auto& exit = history.exit; exit && (parts.empty() || exit->killed || by_exit)) {
    const bool is_normal = !exit->killed && (mark == Mark::ok || exit->signal == history.signal);
    parts.push_back(
        (exit->signal && is_normal ? "exited on SIG" + name_of(*exit->signal) : how_it_ended(*exit)) +
        " after " + show(exit->after));
  }
  if (!remark.empty()) parts.push_back(remark);
  return parts.empty() ? "recorded how it answers with no signal" : fmt::format("{}", fmt::join(parts, "; "));
}

std::string list_outcomes(const JudgedHistory& drill, const Requests& requests, bool with_excuses) {
  std::map<std::pair<Outcome, std::string>, int> counts;
  for (const Work* work : requests) {
    const Ruling ruling = drill.ruling(*work);
    std::string text = words_for(ruling.outcome);
    if (ruling.excuse && with_excuses)
      text += fmt::format(" (excused: {})", describe(*ruling.excuse));
    else if (ruling.outcome != Outcome::completed && work->job.empty())
      text += work->curl != 0 ? fmt::format(" (curl {})", work->curl) : " (" + show(answer_of(*work)) + ")";
    ++counts[{ruling.outcome, text}];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [key, count] : counts) parts.push_back(fmt::format("{} {}", count, key.second));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string some_of(const std::vector<std::string>& items) {
  constexpr std::ptrdiff_t shown = 4;
  if (std::ssize(items) <= shown) return fmt::format("{}", fmt::join(items, ", "));
  return fmt::format("{} and {} more", fmt::join(items.begin(), items.begin() + shown, ", "),
                     std::ssize(items) - shown);
}

std::string describe_stop(const JudgedHistory& drill) {
  const auto& exit = drill.history.exit;
  const auto closed = drill.after_signal(EventKind::listener_closed);
  if (closed < 0s && closed)
    return fmt::format("It closed its listener during the pre-stop hook{}.",
                       exit ? ", and " + how_it_ended(*exit) : "");
  if (!exit)
    return closed ? fmt::format("It closed its listener {} after {}.", show(*closed), drill.signal()) : "";
  if (!closed || *closed > exit->after - 5ms)
    return fmt::format("{} after {} it {}.", show(exit->after),
                       exit->signal == drill.history.signal ? "the signal" : drill.signal(),
                       how_it_ended(*exit));
  return fmt::format("It closed its listener {} after {}, and {} after {}.", show(*closed), drill.signal(),
                     how_it_ended(*exit), show(exit->after));
}

}  // namespace stopdrill
