#pragma once

#include <set>

#include "judge/stop.hpp"

namespace stopdrill {

/// A response's HTTP status and, for gRPC, its own.
using Answer = std::pair<int, std::optional<int>>;
inline Answer answer_of(const Work& work) { return {work.status, work.grpc_status}; }
/// `500`, or `grpc-status 14`.
std::string show(const Answer& answer);

/// How long a target with no work waits before it exits: until the last moment at which it may have been
/// asleep. The computing after that does not count, because a busy machine makes it longer.
struct IdleExit {
  Duration since_drain{};
  Duration since_close{};  ///< Since its listener closed.
  /// If it was never seen asleep: the rest of the time until its exit. A timer could run during that time.
  Duration computing{};

  Duration longest() const { return since_drain + computing; }
};

/// How the target answers when nothing disturbs it, and how it exits when idle.
struct Baseline {
  std::set<Answer> answers;  ///< Empty if it never answered.
  Duration latency{};        ///< Until the response begins.
  Duration quickest{};       ///< Until it ends.
  std::uint64_t length = 0;
  bool loses = false;    ///< It drops requests even with no signal.
  bool endless = false;  ///< Only a shutdown ends the response.
  std::optional<IdleExit> idle_exit;
  std::string problem;  ///< Why no drill can pass with this baseline, and what to change.

  /// `quiet` is the baseline drill, or null if that has not ended yet.
  static Baseline of(const Scenario& scenario, const History* quiet);
  bool accepts_status(const Scenario& scenario, const Work& work) const;
};

}  // namespace stopdrill
