// Signals while requests are in their handlers, some of them on reused connections.
#include "drill/server_driver.hpp"

namespace stopdrill::drills {
namespace {

void steps(ServerDriver& server) {
  const int count = server.scenario.concurrency;
  server.start(ProxyUse::as_configured, /*keep_probe=*/!server.scenario.is_endless());
  server.warm(std::min(count / 2, 4));
  server.reuse_a_connection();
  if (!server.life.succeeded(server.stage_for_stop({{HoldKind::none}, count, {.reuse = true}}))) return;
  server.signal();
  server.keep_sending();
  server.await_end();
}

bool missed_slow_requests(const EndedDrill& ended, const Situation& /*situation*/) {
  const History& history = ended.history;
  const auto ended_with_signal = [&](const Work& work) {
    return !history.is_in_flight(work) || work.ended - threshold::least_drain < history.drain_began();
  };
  const bool too_late =
      ended.unproved && !history.at && std::ranges::all_of(history.requests, ended_with_signal);
  return (too_late || !history.setup_failure.empty()) && has_slow_route(history);
}

/// A target that goes on listening after the lag can be given late work, which may prove but cannot fail.
bool can_take_late_work(const Situation& situation) {
  const auto listens_past_lag = [](const EndedDrill& ended) {
    const auto closed = ended.history.time_of(EventKind::listener_closed);
    return ended.history.name == DrillName::handler && ended.may_be_timer && closed &&
           *closed - threshold::closing_race > ended.history.time_of(EventKind::routing_ended);
  };
  return situation.wants_longer_work && situation.scenario.routing_lag() &&
         std::ranges::any_of(situation.ended, listens_past_lag);
}

}  // namespace

extern const Drill handler{
    .name = DrillName::handler,
    .by_default = always,
    .fallback_rank = 3,
    .may_help = can_take_late_work,
    .deserves_retry = missed_slow_requests,
    .follows_at = true,
    .on_server = steps,
};

}  // namespace stopdrill::drills
