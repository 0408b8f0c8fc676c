#include "judge/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace stopdrill {
namespace {

std::string label(const Work& work) {
  std::string text = words_for(work.outcome);
  if (work.outcome == Outcome::completed || !work.job.empty()) return text;
  if (work.curl != 0) return fmt::format("{} (curl {})", text, work.curl);
  return fmt::format("{} ({})", text, show(answer_of(work)));
}

}  // namespace

std::string tally(const std::vector<const Work*>& requests) {
  std::map<std::pair<Outcome, std::string>, int> counts;
  for (const Work* work : requests) ++counts[{work->outcome, label(*work)}];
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

std::string story_of(const Case& drill) {
  const auto& exit = drill.history.exit;
  const auto closed = drill.after_signal(EventKind::listener_closed);
  if (!exit)
    return closed ? fmt::format("It closed its listener {} after {}.", show(*closed), drill.signal()) : "";
  if (!closed || *closed > exit->after - 5ms)
    return fmt::format("{} after {} it {}.", show(exit->after),
                       exit->signal == drill.history.signal ? "the signal" : drill.signal(),
                       how_it_ended(*exit));
  return fmt::format("It closed its listener {} after {}, and {} after {}.", show(*closed), drill.signal(),
                     how_it_ended(*exit), show(exit->after));
}

std::string short_name(const Process& process) {
  // Cut only between words: part of a secret would not be recognised as one.
  std::string_view text = process.command;
  text = text.substr(0, text.find(' ', text.find(' ') + 1));
  return std::string(text.substr(text.substr(0, text.find(' ')).rfind('/') + 1));
}

}  // namespace stopdrill
