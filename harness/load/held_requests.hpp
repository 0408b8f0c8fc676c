#pragma once

#include "history/thresholds.hpp"
#include "traffic/client.hpp"

namespace stopdrill {

/// The requests that we hold back, and when each is released.
class HeldRequests {
 public:
  /// One with a `head_start` is released a moment before the others.
  void add(Exchange& exchange, bool head_start) {
    held_.push_back(&exchange);
    if (head_start) head_start_ = &exchange;
  }

  const std::vector<Exchange*>& all() const { return held_; }

  /// From `now` on, each is released after `each`. The newest are held until `last` from now, if that is
  /// later: those that arrive or, if the target takes no more, those that it has.
  void release_after(Time now, Duration last, Duration each) { timing_ = {now, last, each}; }
  /// Holds last until further notice again.
  void hold_again() { timing_.reset(); }

  Time next_release() const { return held_.empty() ? Time::max() : release_time(*held_.front()); }
  void release_due(Time now) {
    for (Exchange* exchange : held_)
      if (now >= release_time(*exchange)) exchange->release();
    std::erase_if(held_,
                  [](const Exchange* exchange) { return exchange->done() || exchange->work.released; });
  }

 private:
  struct Timing {
    Time since;
    Duration last;
    Duration each;
  };
  Time release_time(const Exchange& held) const {
    if (!timing_) return Time::max();
    const Time since = timing_->since;
    const auto is_taken_arrival = [&](const Exchange* one) {
      return one->work.sent >= since && one->work.settled;
    };
    const bool has_newer = held.work.sent < since && std::ranges::any_of(held_, is_taken_arrival);
    const Time due =
        std::max(std::max(since, held.work.sent) + timing_->each, has_newer ? since : since + timing_->last);
    return &held == head_start_ && held_.size() > 1 ? due - threshold::head_start : due;
  }

  std::vector<Exchange*> held_;
  const Exchange* head_start_ = nullptr;
  std::optional<Timing> timing_;
};

}  // namespace stopdrill
