// A request is good, or has an excuse, or is a loss.
#include "judge/judged_history.hpp"

namespace stopdrill {

DrillName traffic_of(const History& history) {
  // Some requests of a held drill are not held: those on a reused connection, and a first try with no hold.
  // The steady traffic of a deploy is never held.
  HoldKind hold = HoldKind::none;
  for (const Work& work : history.requests)
    if (work.is_held() && !history.traits.keeps_serving) hold = work.hold;
  return traits_of(hold).drill;
}

JudgedHistory::JudgedHistory(const Scenario& scenario, const Baseline& baseline, const BodyComparison& bodies,
                             const History& history, const History* control)
    : scenario(scenario),
      baseline(baseline),
      bodies(bodies),
      history(history),
      stop(scenario, history),
      control_(control),
      classes_(history.requests.size(), RequestClass::good),
      excuses_(history.requests.size()) {
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    const Work& work = history.requests[i];
    if (!work.job.empty() || is_good(work)) continue;
    if (const auto found = excuse_for(stop, work))
      excuse(i, *found);
    else
      classes_[i] = fault_in(work);
  }
  excuse_overload();
  compare_with_control();
}

void JudgedHistory::excuse(std::size_t index, Excuse excuse) {
  classes_[index] = RequestClass::excused;
  excuses_[index] = excuse;
}

bool JudgedHistory::is_good(const Work& work) const {
  if (work.ending != Outcome::completed || !baseline.accepts_status(scenario, work)) return false;
  if (scenario.request(work.request).expect_body.empty()) return !bodies.differs(history, work);
  return work.body_matched || baseline.endless || !baseline.problem.empty();
}

bool JudgedHistory::is_proved_cut(const Work& work) const {
  if (work.ending != Outcome::completed) return true;
  return control_ && bodies.are_identical() &&
         std::ranges::any_of(control_->prefixes, [&](const Prefix& prefix) {
           return prefix.length == work.length && prefix.digest == work.digest;
         });
}

RequestClass JudgedHistory::fault_in(const Work& work) const {
  if (work.ending == Outcome::completed) {
    if (!baseline.accepts_status(scenario, work))
      return is_refusal(work) && stop.is_within_lag(work) && !stop.is_under_way(work)
                 ? RequestClass::turned_away
                 : RequestClass::wrong_status;
    const bool ended_short = !bodies.are_identical() && scenario.request(work.request).expect_body.empty() &&
                             work.length < baseline.length && work.answered < stop.drain;
    return ended_short || is_proved_cut(work) ? RequestClass::truncated : RequestClass::wrong_body;
  }
  if (work.ended >= history.time_of(EventKind::swept).value_or(Stop::never))
    return RequestClass::cut_with_orphans;
  if (work.answered) return RequestClass::truncated;
  if (history.was_frozen()) return RequestClass::dropped;
  const bool late = stop.is_late(work);
  if (stop.was_read(work) && (work.settled || !late)) return RequestClass::dropped;
  if (stop.is_within_lag(work) && (late || work.unprocessed || history.traits.keeps_serving))
    return RequestClass::turned_away;
  // Behind a proxy a read takes time to prove, but a socket that holds unread bytes is reset, not closed.
  const bool closed = history.proxied && !work.upstream_reset && !work.unprocessed;
  if (history.has_socket_evidence)
    return late || closed ? RequestClass::dropped : RequestClass::reset_in_backlog;
  // Read or not, this one was owed an answer.
  return !late && !work.is_held() && stop.is_routed(work) ? RequestClass::dropped
                                                          : RequestClass::lost_without_evidence;
}

Ruling JudgedHistory::ruling(const Work& work) const {
  if (!work.job.empty())
    return {work.ending, work.ending == Outcome::interrupted && !work.by_replacement && history.exit};
  const auto index = static_cast<std::size_t>(&work - history.requests.data());
  const RequestClass kind = classes_.at(index);
  Outcome outcome = work.ending;
  if (kind == RequestClass::truncated)
    outcome = Outcome::truncated;
  else if (kind != RequestClass::good && work.ending == Outcome::completed)
    outcome = work.status == 502   ? Outcome::bad_gateway
              : work.status == 503 ? Outcome::unavailable
              : work.status == 504 ? Outcome::gateway_timeout
                                   : Outcome::wrong_response;
  return {outcome, kind > RequestClass::needs_control, excuses_[index]};
}

std::optional<Duration> JudgedHistory::after_signal(EventKind kind) const {
  const auto signalled = history.time_of(EventKind::signal);
  const auto time = history.time_of(kind);
  return signalled && time ? std::optional(*time - *signalled) : std::nullopt;
}

}  // namespace stopdrill
