#include "load/held_requests.hpp"

#include "history/thresholds.hpp"

namespace stopdrill {

void HeldRequests::add(Exchange& exchange, bool head_start) {
  held_.push_back(&exchange);
  if (head_start) head_start_ = &exchange;
}

Time HeldRequests::release_time(const Exchange& held) const {
  if (!timing_) return Time::max();
  const Time since = timing_->since;
  const auto is_taken_arrival = [&](const Exchange* one) { return one->work.sent >= since && one->work.settled; };
  const bool has_newer = held.work.sent < since && std::ranges::any_of(held_, is_taken_arrival);
  const Time due = std::max(std::max(since, held.work.sent) + timing_->each, has_newer ? since : since + timing_->last);
  return &held == head_start_ && held_.size() > 1 ? due - threshold::head_start : due;
}

void HeldRequests::release_due(Time now) {
  for (Exchange* exchange : held_)
    if (now >= release_time(*exchange)) exchange->release();
  std::erase_if(held_, [](const Exchange* exchange) { return exchange->done() || exchange->work.released; });
}

}  // namespace stopdrill
