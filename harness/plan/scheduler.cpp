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
  if (needs.alone) return taken_.empty();
  if (waiting_alone_ > 0 || taken_.size() >= seats()) return false;

  const Instant now = Clock::now();
  const auto is_starting = [&](const Seat& seat, Duration patience) {
    return seat.starting && now - seat.since < patience;
  };
  const auto clashes = [&](const Seat& seat) {
    const bool may_take_ports =
        seat.needs.ports || (seat.needs.first && is_starting(seat, threshold::may_take_ports));
    return seat.needs.alone || (needs.state && seat.needs.state) ||
           ((needs.ports || needs.first) && may_take_ports);
  };
  return std::ranges::none_of(taken_, clashes) && std::ranges::count_if(taken_, [&](const Seat& seat) {
                                                    return is_starting(seat, threshold::counts_as_starting);
                                                  }) < capacity_.starting;
}

Scheduler::Ticket::Ticket(Scheduler& admission, Needs needs, const Cancel& cancel) : admission_(admission) {
  std::unique_lock lock(admission.mutex_);
  admission.waiting_alone_ += needs.alone;
  while (!cancel && !admission.has_room(needs)) admission.changed_.wait_for(lock, 50ms);
  admission.waiting_alone_ -= needs.alone;
  if (cancel) throw Cancelled{};

  auto& taken = admission.taken_;
  for (Seat& other : taken) other.alone = false;
  seat_ = taken.insert(taken.end(), {needs, Clock::now(), true, taken.empty()});
}

Scheduler::Ticket::~Ticket() {
  const std::lock_guard lock(admission_.mutex_);
  admission_.taken_.erase(seat_);
  admission_.changed_.notify_all();
}

void Scheduler::Ticket::ready(bool needs_ports) {
  const std::lock_guard lock(admission_.mutex_);
  seat_->starting = false;
  seat_->needs.ports |= needs_ports;
  admission_.changed_.notify_all();
}

bool Scheduler::Ticket::alone() const {
  const std::lock_guard lock(admission_.mutex_);
  return seat_->alone;
}

}  // namespace stopdrill
