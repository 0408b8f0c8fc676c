#include "load/pacer.hpp"

#include "history/thresholds.hpp"

namespace stopdrill {

void Pacer::start(Time now, Limits limits) {
  limits_ = limits;
  next_ = now + threshold::arrival_period;
}

bool Pacer::is_due(Time now, std::size_t open) const {
  return open < limits_.most && now >= next_ + (open >= limits_.usual ? threshold::sparse_arrivals : 0s);
}

void Pacer::advance(Time now) {
  ++arrivals_;
  // A small delay is made up for. A long one is not, since that would take a burst.
  next_ = std::max(next_, now - threshold::listener_look) + spacing();
}

Duration Pacer::spacing() const {
  if (scenario_.is_safe() || arrivals_ <= most_unsafe_arrivals / 2) return threshold::arrival_period;
  // The second half is spread over all the time that the target may yet take.
  const Duration longest = scenario_.grace_period() + scenario_.routing_lag().value_or(0s);
  return std::max<Duration>(threshold::arrival_period, longest / (most_unsafe_arrivals / 2));
}

}  // namespace stopdrill
