#include "plan/scheduler.hpp"

#include "history/thresholds.hpp"

#include <algorithm>

namespace stopdrill {

Capacity Capacity::of(const Resources& resources, int jobs) {
  // Instances mostly wait, so many fit on a processor; each may take a hundred or more of our descriptors.
  const std::size_t wanted = jobs > 0 ? static_cast<std::size_t>(jobs)
                                      : std::min({static_cast<std::size_t>(24 * resources.processors),
                                                  resources.descriptors / 200, most_by_default});
  const auto allowed = static_cast<std::size_t>(resources.processes / processes_each);
  return {std::max<std::size_t>(std::min(wanted, allowed), 1),
          std::max<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(2 * resources.processors), 2)};
}

bool Scheduler::has_room(const Needs& needs) const {
  if (needs.alone) return running_.empty();
  if (waiting_alone_ > 0 || running_.size() >= capacity_.running) return false;

  const Instant now = now_();
  const auto began_within = [&](const Ticket* other, Duration span) {
    return other->starting_ && other->entered_ > now - span;
  };
  const auto is_starting = [&](const Ticket* other) {
    return began_within(other, threshold::counts_as_starting);
  };
  const auto clashes = [&](const Ticket* other) {
    const Needs& theirs = other->needs_;
    const bool may_take_ports =
        theirs.ports || (theirs.first && began_within(other, threshold::may_take_ports));
    return theirs.alone || (needs.state && theirs.state) || ((needs.ports || needs.first) && may_take_ports);
  };
  return std::ranges::none_of(running_, clashes) &&
         std::ranges::count_if(running_, is_starting) < capacity_.starting;
}

Scheduler::Ticket::Ticket(Scheduler& scheduler, Needs needs) : scheduler_(scheduler), needs_(needs) {
  const std::lock_guard lock(scheduler_.mutex_);
  scheduler_.waiting_alone_ += needs_.alone;
}

Scheduler::Ticket::~Ticket() {
  const std::lock_guard lock(scheduler_.mutex_);
  scheduler_.waiting_alone_ -= needs_.alone && !entered_;
  std::erase(scheduler_.running_, this);
  scheduler_.changed_.notify_all();
}

bool Scheduler::Ticket::enter(Duration patience) {
  std::unique_lock lock(scheduler_.mutex_);
  if (entered_) return true;
  if (!scheduler_.changed_.wait_for(lock, patience, [&] { return scheduler_.has_room(needs_); }))
    return false;
  scheduler_.waiting_alone_ -= needs_.alone;
  entered_ = scheduler_.now_();
  alone_ = scheduler_.running_.empty();
  for (Ticket* other : scheduler_.running_) other->alone_ = false;
  scheduler_.running_.push_back(this);
  return true;
}

void Scheduler::Ticket::ready(bool needs_ports) {
  const std::lock_guard lock(scheduler_.mutex_);
  starting_ = false;
  needs_.ports |= needs_ports;
  scheduler_.changed_.notify_all();
}

bool Scheduler::Ticket::alone() const {
  const std::lock_guard lock(scheduler_.mutex_);
  return alone_;
}

}  // namespace stopdrill
