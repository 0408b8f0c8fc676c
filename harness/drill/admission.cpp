#include "drill/admission.hpp"

#include <algorithm>
#include <thread>

namespace stopdrill {

bool Admission::has_room(const Needs& needs) const {
  if (needs.alone) return taken_.empty();
  if (waiting_alone_ > 0 || taken_.size() >= seats_) return false;

  // A slow start must not hold up every other scenario: a clash that it hides ends in a try alone.
  const Instant now = Clock::now();
  const auto is_starting = [&](const Seat& seat, Duration patience) {
    return seat.starting && now - seat.since < patience;
  };
  const auto clashes = [&](const Seat& seat) {
    const bool may_take_ports = seat.needs.ports || (seat.needs.first && is_starting(seat, 500ms));
    return seat.needs.alone || (needs.state && seat.needs.state) ||
           ((needs.ports || needs.first) && may_take_ports);
  };
  // Starting is what takes the processor, and too many starts at once would blur the others' timing.
  static const auto most_starting = std::max(2U, std::thread::hardware_concurrency()) * 2;
  return std::ranges::none_of(taken_, clashes) && std::ranges::count_if(taken_, [&](const Seat& seat) {
                                                    return is_starting(seat, 2s);
                                                  }) < most_starting;
}

Admission::Ticket::Ticket(Admission& admission, Needs needs, const Cancel& cancel) : admission_(admission) {
  std::unique_lock lock(admission.mutex_);
  admission.waiting_alone_ += needs.alone;
  while (!cancel && !admission.has_room(needs)) admission.changed_.wait_for(lock, 50ms);
  admission.waiting_alone_ -= needs.alone;
  if (cancel) throw Cancelled{};

  auto& taken = admission.taken_;
  for (Seat& other : taken) other.alone = false;
  seat_ = taken.insert(taken.end(), {needs, Clock::now(), true, taken.empty()});
}

Admission::Ticket::~Ticket() {
  const std::lock_guard lock(admission_.mutex_);
  admission_.taken_.erase(seat_);
  admission_.changed_.notify_all();
}

void Admission::Ticket::ready(bool needs_ports) {
  const std::lock_guard lock(admission_.mutex_);
  seat_->starting = false;
  seat_->needs.ports |= needs_ports;
  admission_.changed_.notify_all();
}

bool Admission::Ticket::alone() const {
  const std::lock_guard lock(admission_.mutex_);
  return seat_->alone;
}

}  // namespace stopdrill
