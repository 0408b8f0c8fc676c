#pragma once

#include "traffic/client.hpp"

namespace stopdrill {

/// The requests that we hold back, and when each is released.
class HeldRequests {
 public:
  /// One with a `head_start` is released a moment before the others.
  void add(Exchange& exchange, bool head_start);
  const std::vector<Exchange*>& all() const { return held_; }

  /// From `now` on, each is released after `each`. The newest are held until `last` from now, if that is later:
  /// those that arrive or, if the target takes no more, those that it has.
  void release_after(Time now, Duration last, Duration each) { timing_ = {now, last, each}; }
  /// Holds last until further notice again.
  void hold_again() { timing_.reset(); }

  Time next_release() const { return held_.empty() ? Time::max() : release_time(*held_.front()); }
  void release_due(Time now);

 private:
  struct Timing {
    Time since;
    Duration last;
    Duration each;
  };
  Time release_time(const Exchange& held) const;

  std::vector<Exchange*> held_;
  const Exchange* head_start_ = nullptr;
  std::optional<Timing> timing_;
};

}  // namespace stopdrill
