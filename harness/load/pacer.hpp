#pragma once

#include <utility>

#include "history/history.hpp"
#include "history/thresholds.hpp"
#include "scenario/scenario.hpp"

namespace stopdrill {

/// Decides when the next request arrives. It is told the time, and sends nothing itself.
class Pacer {
 public:
  /// With a method that may change state, at most this many arrive after the first ones.
  static constexpr int most_unsafe_arrivals = 500;

  /// How many requests may be open. Beyond `usual` they arrive rarely, but they do arrive: a slow route must
  /// not leave a part of the stop with none.
  struct Limits {
    std::size_t usual = 0;
    std::size_t most = 0;
  };

  explicit Pacer(const Scenario& scenario) : scenario_(scenario) {}

  void start(Time now, Limits limits) {
    limits_ = limits;
    next_ = now + threshold::arrival_period;
  }

  bool is_due(Time now, std::size_t open) const {
    return open < limits_.most && now >= next_ + (open >= limits_.usual ? threshold::sparse_arrivals : 0s);
  }

  /// The one that was due has been sent.
  void advance(Time now) {
    ++arrivals_;
    // A small delay is made up for. A long one is not, since that would take a burst.
    next_ = std::max(next_, now - threshold::listener_look) + spacing();
  }

  /// One has been sent that keeps its own time, as on a reused connection.
  void count_extra() { ++arrivals_; }

  /// The time between arrivals. It grows once half of `most_unsafe_arrivals` have been sent.
  Duration spacing() const {
    if (scenario_.is_safe() || arrivals_ <= most_unsafe_arrivals / 2) return threshold::arrival_period;
    // The second half is spread over all the time that the target may yet take.
    const Duration longest = scenario_.grace_period() + scenario_.routing_lag().value_or(0s);
    return std::max<Duration>(threshold::arrival_period, longest / (most_unsafe_arrivals / 2));
  }

  bool has_sent_enough() const { return !scenario_.is_safe() && arrivals_ >= most_unsafe_arrivals; }

 private:
  const Scenario& scenario_;
  Limits limits_;
  Time next_{};
  int arrivals_ = 0;
};

/// Notices when a busy machine has kept us from sending on time.
class StallDetector {
 public:
  void start(Time now) { last_turn_ = now; }

  /// The loop has come round to the arrivals again, with this many requests open.
  void note_turn(Time now, std::size_t open) {
    if (now - std::exchange(last_turn_, now) > threshold::stall + threshold::per_connection * open)
      last_stall_ = now;
  }

  /// Whether a stall fell among the last arrivals, which show whether the target waits for what it accepts.
  bool stalled_just_before(Time end) const { return end - threshold::last_arrivals < last_stall_; }

 private:
  Time last_turn_{};
  std::optional<Time> last_stall_;
};

}  // namespace stopdrill
