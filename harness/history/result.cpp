#include "history/result.hpp"

#include <algorithm>
#include <map>

namespace stopdrill {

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
