#pragma once

#include "history/history.hpp"
#include "os/loop.hpp"

namespace stopdrill {

/// Writes one drill's history, on its clock.
class Recorder {
 public:
  Time at(Instant instant) const { return std::chrono::duration_cast<Time>(instant - origin_); }
  Time now() const { return at(Clock::now()); }
  Instant instant(Time time) const { return origin_ + time; }

  Time note(EventKind kind, std::string detail = "") { return note_at(now(), kind, std::move(detail)); }
  Time note_at(Time time, EventKind kind, std::string detail = "") {
    history.events.insert(std::ranges::upper_bound(history.events, time, {}, &Event::at),
                          {time, kind, std::move(detail)});
    return time;
  }
  void note_once(EventKind kind, std::string detail = "") {
    if (!history.event(kind)) note(kind, std::move(detail));
  }

  History history;

 private:
  Instant origin_ = Clock::now();
};

}  // namespace stopdrill
