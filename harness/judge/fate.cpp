#include "judge/fate.hpp"

namespace stopdrill {
namespace {

bool is_deploy(Drill drill) { return drill == Drill::rollout || drill == Drill::reload; }

bool is_refusal(const Work& work) { return work.status == 503 || work.grpc_status == 14; }

}  // namespace

Drill traffic_of(const History& history) {
  if (history.requests.empty() || is_deploy(history.name)) return Drill::handler;
  return std::ranges::find(holds, history.requests.back().hold, &HoldDrill::hold)->drill;
}

Case::Case(const Scenario& scenario, const Baseline& baseline, const History& history, const History* control)
    : scenario(scenario), baseline(baseline), history(history) {
  for (const Work& work : history.requests) fates.push_back(fate_of(work));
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

Fate Case::fate_of_lost(const Work& work) const {
  const bool sent_before = work.sent < history.time_of(EventKind::signal);
  if (work.unprocessed) {
    // A client retries a refused stream by itself, on a new connection.
    const bool stream_refused = scenario.is_http2() && work.reused && !history.proxied;
    return routed(work) && !stream_refused ? Fate::turned_away : Fate::raced;
  }
  if (work.answered)
    return scenario.protocol == Protocol::grpc && !admitted(work) ? Fate::raced : Fate::truncated;
  if (history.name == Drill::frozen) return Fate::half_head;
  if (work.hold == Hold::head) return admitted(work) ? Fate::half_head : Fate::raced;
  if (admitted(work)) return Fate::dropped;
  // A request that queued during the hook was lost to a slow server, not to an early close.
  if (routed(work) && (!sent_before || is_deploy(history.name))) return Fate::turned_away;
  if (work.read || (!sent_before && work.ended - work.sent <= 100ms)) return Fate::raced;
  return history.witnessed ? Fate::backlog : Fate::unwitnessed;
}

Fate Case::fate_of_answered(const Work& work) const {
  const bool in_flight = history.in_flight(work) || (!history.witnessed && work.sent < stop_began());
  if (baseline.accepts_status(scenario, work)) {
    const bool compared = in_flight || (!scenario.expect_body.empty() && admitted(work));
    return compared && !baseline.accepts_body(scenario, work) ? Fate::odd_body : Fate::served;
  }
  if (routed(work)) return Fate::odd_status;
  // Until its head is whole, a request is new to the server, which may refuse it.
  if (is_refusal(work) && work.hold == Hold::head) return in_flight ? Fate::half_head : Fate::raced;
  if (is_refusal(work) && !in_flight) return Fate::raced;
  return in_flight || admitted(work) ? Fate::odd_status : Fate::raced;
}

void Case::settle(const History& control) {
  std::set<Answer> natural;
  bool body_varies = false;
  for (const Work& work : control.requests) {
    if (work.wire != Outcome::completed) continue;
    natural.insert(answer_of(work));
    body_varies |= baseline.accepts_status(scenario, work) && !baseline.accepts_body(scenario, work);
  }
  for (std::size_t i = 0; i < fates.size(); ++i) {
    const Work& work = history.requests[i];
    if (fates[i] == Fate::odd_status) {
      const bool owed = admitted(work) && (history.in_flight(work) || !is_refusal(work));
      fates[i] = natural.contains(answer_of(work)) ? Fate::natural
                 : routed(work) && !owed           ? Fate::turned_away
                                                   : Fate::wrong;
    } else if (fates[i] == Fate::odd_body && body_varies) {
      fates[i] = scenario.expect_body.empty() ? Fate::served : Fate::natural;
    } else if (fates[i] == Fate::odd_body) {
      const bool is_start = std::ranges::any_of(control.prefixes, [&](const Prefix& prefix) {
        return prefix.length == work.length && prefix.digest == work.digest;
      });
      fates[i] = is_start ? Fate::truncated : Fate::wrong;
    }
  }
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
