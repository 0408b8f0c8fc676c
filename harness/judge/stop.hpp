#pragma once

#include "history/result.hpp"

namespace stopdrill {

/// The times of one drill's stop, and how a request relates to them. What did not happen is at `never`.
struct Stop {
  static constexpr Time never = Time::max();

  Stop(const Scenario& scenario, const History& history);

  const Scenario& scenario;
  const History& history;
  Time began;     ///< The start of the pre-stop hook, or else the signal. The lag runs from here.
  Time notified;  ///< When the target could first know of the stop. A hook that only sleeps tells it nothing.
  Time drain;     ///< As `DrillRecord::drain_began`.
  Time tested_from;  ///< `began` if the drill spans the hook, else `drain`.
  Time open_until;   ///< The listener closed between these two.
  Time closed;
  Time killed;
  Time exited;
  Duration settling;  ///< From the reading of a request to the start of its handler.

  /// Whether the platform would still have sent it. With no balancer, traffic never ends.
  bool is_routed(const Work& work) const;
  /// Whether it was sent during the stop, while a balancer or a deploy counted on the target.
  bool is_within_lag(const Work& work) const;
  /// Whether it was sent once the target had been told to stop.
  bool is_late(const Work& work) const;
  bool was_read(const Work& work) const;
  /// Whether its handler had begun when the drain did. Until then the server may still refuse it.
  bool is_under_way(const Work& work) const;
  /// Whether we gave it a body only to have something to withhold.
  bool has_invented_body(const Work& work) const;

 private:
  std::optional<Duration> lag_;
  bool queued_;
  Time hook_ended_;
  Duration skipped_{};  ///< The part of a hook's wait that the drill left out.
};

/// The excuse for a request that went wrong, as far as its own history shows one. control.cpp adds those
/// that depend on other traffic.
std::optional<Excuse> excuse_for(const Stop& stop, const Work& work);

/// A 503, or gRPC's UNAVAILABLE.
inline bool is_refusal(const Work& work) { return work.status == 503 || work.grpc_status == 14; }

}  // namespace stopdrill
