#include "judge/fate.hpp"

namespace stopdrill {

Drill traffic_of(const History& history) {
  if (history.requests.empty() || is_deploy(history.name)) return Drill::handler;
  return std::ranges::find(holds, history.requests.back().hold, &HoldDrill::hold)->drill;
}

Case::Case(const Scenario& scenario, const Baseline& baseline, const History& history, const History* control)
    : scenario(scenario), baseline(baseline), history(history) {
  for (const Work& work : history.requests) fates.push_back(fate_of(work));
  doubt_losses();
  if (control) settle(*control);
}

std::vector<const Work*> Case::with(Fate fate) const {
  std::vector<const Work*> found;
  for (std::size_t i = 0; i < fates.size(); ++i)
    if (fates[i] == fate) found.push_back(&history.requests[i]);
  return found;
}

std::optional<Time> Case::stop_began() const {
  const auto hook = history.time_of(EventKind::hook_began);
  const bool spans_hook = history.name == Drill::routing || history.name == Drill::rollout;
  return hook && spans_hook ? hook : history.time_of(EventKind::signal);
}

std::optional<Duration> Case::after_signal(EventKind kind) const {
  const auto signalled = history.time_of(EventKind::signal);
  const auto time = history.time_of(kind);
  return signalled && time ? std::optional(*time - *signalled) : std::nullopt;
}

bool Case::admitted(const Work& work) const {
  if (work.unprocessed) return false;
  if (history.in_flight(work)) return true;
  if (!work.read || !work.settled) return false;
  if (work.sent < history.time_of(EventKind::signal)) return true;
  // A correct gRPC server cancels a call that reaches it just after the signal.
  if (scenario.protocol == Protocol::grpc) return false;
  // One that slips in as the listener closes may be read only to be discarded, however long that takes.
  const auto closed = history.time_of(EventKind::listener_closed);
  return !closed || *work.read < *closed - 20ms || *work.read > *closed + 100ms;
}

bool Case::has_invented_body(const Work& work) const {
  return work.hold == Hold::body && scenario.protocol != Protocol::grpc &&
         (!scenario.data || scenario.data->empty());
}

bool Case::is_under_way(const Work& work) const {
  if (work.hold == Hold::head || has_invented_body(work)) return false;
  return history.in_flight(work) && work.read.value_or(0s) + 20ms <= history.time_of(EventKind::signal);
}

bool Case::routed(const Work& work) const {
  return is_deploy(history.name) || (scenario.routing_lag() > 0s && work.sent >= stop_began());
}

Fate Case::fate_of(const Work& work) const {
  const auto began = stop_began();
  if (!began || work.ended < *began || !work.job.empty()) return Fate::early;
  // That work was never going to end; only the exit counts.
  if (history.name == Drill::stuck) return Fate::raced;
  if (work.wire == Outcome::completed) return fate_of_answered(work);
  const auto swept = history.time_of(EventKind::swept);
  return swept && work.ended >= *swept ? Fate::swept : fate_of_lost(work);
}

/// Frozen, only a target with no handler both loses the request and dies of the signal.
bool Case::died_unhandled() const {
  if (!history.exit || history.exit->killed) return false;
  const Process* server = server_in(history.tree);
  if (server && server->has_own_handler(history.signal)) return false;
  if (history.exit->signal == history.signal) return true;
  // An init turns that death into an exit code; the JVM gives the same code after running its hooks.
  return history.tree.size() > 1 && history.tree[0].runtime == Runtime::init &&
         history.tree[1].runtime != Runtime::jvm &&
         history.exit->code == 128 + static_cast<int>(history.signal);
}

Fate Case::fate_of_lost(const Work& work) const {
  const bool sent_before = work.sent < history.time_of(EventKind::signal);
  if (work.unprocessed) {
    // A client retries a refused stream by itself, on a new connection.
    const bool stream_refused = scenario.is_http2() && !history.proxied &&
                                (work.reused || (work.close_notice && is_deploy(history.name)));
    return routed(work) && !stream_refused ? Fate::turned_away : Fate::raced;
  }
  if (work.answered)
    return scenario.protocol == Protocol::grpc && !admitted(work) ? Fate::raced : Fate::truncated;
  if (history.name == Drill::frozen) return died_unhandled() ? Fate::dropped : Fate::declined;
  if (work.hold == Hold::head) return admitted(work) ? Fate::declined : Fate::raced;
  if (admitted(work) || ((history.proxied || is_deploy(history.name)) && work.read && sent_before))
    return Fate::dropped;
  // A request that queued during the hook was lost to a slow server, not to an early close.
  if (routed(work) && (!sent_before || is_deploy(history.name))) return Fate::turned_away;
  if (work.read || (!sent_before && work.ended - work.sent <= 100ms)) return Fate::raced;
  return history.witnessed ? Fate::backlog : Fate::unwitnessed;
}

Fate Case::fate_of_answered(const Work& work) const {
  const bool in_flight = history.in_flight(work) || (!history.witnessed && work.sent < stop_began());
  if (baseline.accepts_status(scenario, work)) {
    const bool compared = in_flight || (!scenario.expect_body.empty() && admitted(work));
    const bool odd = !baseline.accepts_body(scenario, work) || baseline.is_reworded(work);
    return compared && odd ? Fate::odd_body : Fate::served;
  }
  if (routed(work)) return Fate::odd_status;
  if (is_refusal(work) && !is_under_way(work))
    return in_flight && work.hold != Hold::none ? Fate::declined : Fate::raced;
  return in_flight || admitted(work) ? Fate::odd_status : Fate::raced;
}

bool Case::is_lost(std::size_t index) const {
  const Work& work = history.requests[index];
  if (!work.job.empty()) return work.wire == Outcome::interrupted && !work.by_replacement && history.exit;
  using enum Fate;
  return std::ranges::count(std::array{swept, backlog, unwitnessed, dropped, truncated, turned_away, wrong},
                            fates[index]) > 0;
}

Outcome Case::outcome(std::size_t index) const {
  const Work& work = history.requests[index];
  if (work.wire != Outcome::completed || !work.job.empty()) return work.wire;
  if (fates[index] == Fate::truncated) return Outcome::truncated;
  if (baseline.accepts_status(scenario, work))
    return fates[index] == Fate::wrong ? Outcome::wrong_response : Outcome::completed;
  if (work.status == 502) return Outcome::bad_gateway;
  if (work.status == 503) return Outcome::unavailable;
  return work.status == 504 ? Outcome::gateway_timeout : Outcome::wrong_response;
}

}  // namespace stopdrill
