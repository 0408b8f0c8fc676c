#include "history/result.hpp"

#include <algorithm>
#include <map>

namespace stopdrill {

std::string describe(Excuse excuse) {
  static const std::map<Excuse, std::string> words{
      {Excuse::refused, "turned away after the stop had begun"},
      {Excuse::closing_race, "sent just as the listener or the connection closed"},
      {Excuse::queued_after_stop, "sent after the signal and never read"},
      {Excuse::our_queue, "left waiting only because of stopdrill's test traffic"},
      {Excuse::unfinished, "left unfinished by stopdrill on purpose"},
      {Excuse::without_signal, "also seen with no signal"}};
  return words.at(excuse);
}

int JudgedDrill::in_flight() const {
  return static_cast<int>(
      std::ranges::count_if(requests, [&](const Work& work) { return is_in_flight(work); }));
}

std::vector<std::pair<Outcome, int>> JudgedDrill::outcomes() const {
  std::map<Outcome, int> counts;
  if (const auto began = drain_began())
    for (const JudgedWork& work : requests)
      if (work.ended >= *began) ++counts[work.outcome];
  return {counts.begin(), counts.end()};
}

}  // namespace stopdrill
