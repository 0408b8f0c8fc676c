#include "history/history.hpp"

#include <map>

namespace stopdrill {

std::string describe(const Exit& exit) {
  return exit.signal ? "died of SIG" + name_of(*exit.signal)
                     : "exited " + std::to_string(exit.code.value_or(0));
}

const Event* History::event(EventKind kind) const {
  const auto found = std::ranges::find(events, kind, &Event::kind);
  return found == events.end() ? nullptr : &*found;
}

std::optional<Time> History::time_of(EventKind kind) const {
  const Event* found = event(kind);
  return found ? std::optional(found->at) : std::nullopt;
}

bool History::in_flight(const Work& work) const {
  const auto signalled = time_of(EventKind::signal);
  if (!signalled || work.ended < *signalled || work.by_replacement) return false;
  // A frozen target can read nothing: there the request has reached its socket.
  return work.read ? *work.read <= *signalled : name == Drill::frozen;
}

int History::in_flight() const {
  return static_cast<int>(std::ranges::count_if(requests, [&](const Work& work) { return in_flight(work); }));
}

std::vector<std::pair<Outcome, int>> History::outcomes() const {
  std::map<Outcome, int> counts;
  if (const auto signalled = time_of(EventKind::signal))
    for (const Work& work : requests)
      if (work.ended >= *signalled) ++counts[work.outcome];
  return {counts.begin(), counts.end()};
}

}  // namespace stopdrill
