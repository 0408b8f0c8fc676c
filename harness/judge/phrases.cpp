#include "judge/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace stopdrill {
namespace {

std::string label(const Work& work, const Ruling& ruling) {
  std::string text = words_for(ruling.outcome);
  if (ruling.outcome == Outcome::completed || !work.job.empty()) return text;
  return fmt::format("{} ({}{})", text,
                     work.curl != 0 ? fmt::format("curl {}", work.curl) : show(answer_of(work)),
                     ruling.excuse ? ", excuse: " + name_of(*ruling.excuse) : "");
}

}  // namespace

std::string tally(const JudgedHistory& drill, const Requests& requests, bool with_excuses) {
  std::map<std::pair<Outcome, std::string>, int> counts;
  for (const Work* work : requests) {
    Ruling ruling = drill.ruling(*work);
    if (!with_excuses) ruling.excuse.reset();
    ++counts[{ruling.outcome, label(*work, ruling)}];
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

std::string how_it_ended(const Exit& exit) { return exit.killed ? "was killed" : describe(exit); }

std::string story_of(const JudgedHistory& drill) {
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
