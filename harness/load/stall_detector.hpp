#pragma once

#include <utility>

#include "history/history.hpp"
#include "history/thresholds.hpp"

namespace stopdrill {

/// Notices when a busy machine has kept us from sending on time.
class StallDetector {
 public:
  void start(Time now) { last_turn_ = now; }

  /// The loop has come round to the arrivals again, with this many requests open.
  void note_turn(Time now, std::size_t open) {
    if (now - std::exchange(last_turn_, now) > threshold::stall + threshold::per_connection * open) last_stall_ = now;
  }

  /// Whether a stall fell among the last arrivals, which show whether the target waits for what it accepts.
  bool stalled_just_before(Time end) const { return end - threshold::last_arrivals < last_stall_; }

 private:
  Time last_turn_{};
  std::optional<Time> last_stall_;
};

}  // namespace stopdrill
