#include "history/result.hpp"

#include <algorithm>
#include <map>

namespace stopdrill {

std::string describe(Excuse excuse) {
  switch (excuse) {
    case Excuse::refused:
      return "turned away after the stop had begun";
    case Excuse::closing_race:
      return "sent just as the listener or the connection closed";
    case Excuse::queued_after_stop:
      return "sent after the signal and never read";
    case Excuse::our_queue:
      return "left waiting only because of stopdrill's test traffic";
    case Excuse::unfinished:
      return "left unfinished by stopdrill on purpose";
    case Excuse::without_signal:
      return "also seen with no signal";
  }
  return "";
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
