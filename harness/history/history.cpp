#include "history/history.hpp"

namespace stopdrill {

std::string describe(const Exit& exit) {
  return exit.signal ? "died of SIG" + name_of(*exit.signal)
                     : "exited " + std::to_string(exit.code.value_or(0));
}

const Event* DrillRecord::event(EventKind kind) const {
  const auto found = std::ranges::find(events, kind, &Event::kind);
  return found == events.end() ? nullptr : &*found;
}

std::optional<Time> DrillRecord::time_of(EventKind kind) const {
  const Event* found = event(kind);
  return found ? std::optional(found->at) : std::nullopt;
}

std::optional<Time> DrillRecord::drain_began() const {
  const auto signalled = time_of(EventKind::signal);
  const auto hook = time_of(EventKind::hook_began);
  if (!signalled || !hook) return signalled;
  if (const auto closed = time_of(EventKind::listener_closed); closed && closed < signalled) return closed;
  const auto exited = time_of(EventKind::exited);
  return exited && exited < signalled ? hook : signalled;
}

bool DrillRecord::is_in_flight(const Work& work) const {
  const auto began = drain_began();
  if (!began || work.ended < *began || work.by_replacement) return false;
  // A frozen target cannot read, so it is enough that the request has reached its socket.
  return work.read ? *work.read <= *began : was_frozen();
}

}  // namespace stopdrill
