#pragma once

#include <set>

#include "history/history.hpp"
#include "scenario/scenario.hpp"

namespace stopdrill {

/// A response's HTTP status and, for gRPC, its own.
using Answer = std::pair<int, std::optional<int>>;
inline Answer answer_of(const Work& work) { return {work.status, work.grpc_status}; }
/// `500`, or `grpc-status 14`.
std::string show(const Answer& answer);

/// How long a target with no work goes on waiting, at the most. Computing after that does not count: a busy
/// machine stretches it.
struct IdleExit {
  Duration since_drain{};
  Duration since_close{};
  /// If it was never seen asleep: how long after that moment it exited. A timer could hide there.
  Duration computing{};

  Duration longest() const { return since_drain + computing; }
};

/// How the target answers when nothing disturbs it, and how it exits when idle.
struct Baseline {
  std::set<Answer> answers;  ///< Empty if it never did.
  Duration latency{};        ///< Until the response begins.
  Duration quickest{};       ///< Until it ends.
  std::uint64_t length = 0;
  bool loses = false;    ///< It hangs up on requests even so.
  bool endless = false;  ///< Only a shutdown ends the response.
  std::optional<IdleExit> idle_exit;
  std::string problem;  ///< Why nothing can pass on it, and what to change.

  /// From the `quiet` drill, which may not have ended yet.
  static Baseline of(const Scenario& scenario, const History* quiet);
  bool accepts_status(const Scenario& scenario, const Work& work) const;
};

}  // namespace stopdrill
