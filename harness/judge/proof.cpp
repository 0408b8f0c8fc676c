// A pass needs proof.
#include <fmt/format.h>

#include "history/thresholds.hpp"
#include "judge/checks.hpp"
#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

/// A handler that blocks the event loop delays the exit too, which looks like a drain. It shows in requests
/// that wait unread and are then lost.
bool may_have_been_blocked(const JudgedHistory& drill) {
  const History& history = drill.history;
  const Baseline& baseline = drill.baseline;
  const Stop& stop = drill.stop;
  bool queued = false;
  bool lost_unread = false;
  bool had_arrivals = false;
  std::vector<Time> ends;
  for (const Work& work : history.requests) {
    had_arrivals |= work.sent > stop.drain;
    if (history.is_in_flight(work) && stop.was_read(work)) {
      ends.push_back(work.ended);
    } else if (work.ended >= stop.drain && !work.unprocessed) {
      queued |= work.sent < stop.drain;
      lost_unread |= !stop.was_read(work) && work.ending != Outcome::completed && work.sent < stop.closed &&
                     (work.sent < stop.drain || work.ended - work.sent > stop.settling);
    }
  }
  // An event loop may read them all first, and still run them one after another.
  std::ranges::sort(ends);
  queued |= ends.size() > 1 && ends.back() - ends.front() >=
                                   baseline.quickest * (std::ssize(ends) - 1) * threshold::serial_spacing;
  if (lost_unread) return queued || ends.size() == 1;
  // Once the traffic has ended none can be lost, so a queue is enough, unless the listener closed at once.
  const bool untested = drill.scenario.routing_lag() && !had_arrivals && stop.closed != Stop::never &&
                        stop.closed - stop.drain > threshold::prompt_close;
  return untested &&
         (queued || (ends.size() == 1 && baseline.latency > baseline.quickest * threshold::serial_latency));
}

/// If stopdrill stalled, it may have missed the time for its last requests. That does not matter if one of
/// them still outlived the listener, or if we next found the listener closed and the target still draining.
bool missed_last_arrivals(const JudgedHistory& drill) {
  const auto stalled = drill.history.time_of(EventKind::stalled);
  const auto outlived_listener = [&](const Work& work) {
    return work.sent > drill.stop.drain && work.ending == Outcome::completed &&
           work.ended - threshold::least_drain > drill.stop.closed;
  };
  // If we cannot see the listener, a refusal shows that it has closed.
  const auto was_let_in = [&](const Work& work) { return work.sent > drill.stop.drain && !work.unprocessed; };
  return stalled && std::ranges::none_of(drill.history.requests, outlived_listener) &&
         (std::ranges::any_of(drill.history.requests, was_let_in) ||
          drill.stop.exited < *stalled + threshold::least_drain);
}

/// A hold counts only if the request stayed unanswered until we released it.
bool was_held(const Work& work) {
  if (work.withheld() != Withheld::body && work.withheld() != Withheld::head) return true;
  return work.released && work.answered > work.released;
}

/// A timer takes the same time with work as without. So either work must complete after an idle target
/// would have exited, or the wait before the exit must have grown with the work.
bool exit_waited(const JudgedHistory& drill, const IdleExit& idle_exit, Duration drain) {
  const Stop& stop = drill.stop;
  Time last = stop.drain;
  for (const Work& work : drill.history.requests)
    if (!work.by_replacement && drill.ruling(work).outcome == Outcome::completed)
      last = std::max(last, std::min(work.ended, stop.exited));
  // A delay before the listener closes may vary, and is no part of the wait for work.
  const bool since_close = stop.closed <= last - threshold::least_drain;
  const Time idle_end =
      since_close ? stop.closed + idle_exit.since_close : stop.drain + idle_exit.since_drain;
  const Time asleep = drill.history.asleep.empty() ? stop.drain : drill.history.asleep.back();
  const Duration growth = asleep - idle_end;
  const Duration work = last - (since_close ? stop.closed : stop.drain);
  return last >= idle_end + idle_exit.computing + threshold::least_drain ||
         (growth >= std::max(threshold::least_drain, drain / 2) && growth <= work + threshold::drain_tick);
}

}  // namespace

std::string doubt_in(const JudgedHistory& drill) {
  // `Baseline::problem` covers the baseline. A control matters only to the drills that are compared with it.
  if (drill.history.traits.is_baseline || drill.history.controls) return "";
  // What goes wrong only under our hold affects only its own drill.
  Requests failed = drill.with(Excuse::without_signal);
  std::erase_if(failed, [](const Work* work) { return work->is_held(); });
  if (!failed.empty())
    return fmt::format(
        "The client saw {}, but that happens with no signal too, so the shutdown may not be the cause. Lower "
        "-c, or choose another --path.{}",
        list_outcomes(drill, failed, false),
        failed[0]->ending == Outcome::completed ? " If that status is normal, give --expect-status." : "");
  if (drill.overloaded)
    return "It was still draining when the grace period ended, but only because requests arrived faster than "
           "it can serve them. Lower -c, or choose a quicker --path.";
  if (drill.has(RequestClass::lost_without_evidence) && drill.has(RequestClass::good))
    return "Some requests were lost, and stopdrill cannot see whether the server had read them. Run "
           "stopdrill on the same machine as the Docker engine, or give -c 1.";
  return "";
}

Proof proof_of(const JudgedHistory& drill) {
  const History& history = drill.history;
  const Stop& stop = drill.stop;
  if (!history.setup_failure.empty()) return {.why_not = history.setup_failure};
  if (stop.drain == Stop::never) return {};
  if (missed_last_arrivals(drill)) return {.why_not = "the machine was too busy to keep requests arriving"};
  if (history.was_frozen()) return {.why_not = "this drill can find a fault, but cannot prove a drain"};
  const auto was_settled = [&](const Work* work) { return work->settled && work->ended >= stop.drain; };
  if (std::ranges::any_of(drill.with(Excuse::unfinished), was_settled))
    return {.why_not = "a server need not answer such a request, so this proves nothing"};
  if (history.longer && std::ranges::any_of(drill.with(Excuse::our_queue), was_settled))
    return {.why_not = "the platform would not have sent those requests, so this proves nothing"};
  if (!drill.with(Excuse::without_signal).empty())
    return {.why_not = "the shutdown may not be the cause, so this proves nothing"};

  const bool through_lag = history.traits.spans_hook && drill.scenario.routing_lag() > 0s;
  const Time began = stop.tested_from;
  // Measured from after the signal was sent to before the exit, so no delay of ours can lengthen it.
  const Time from = began < history.time_of(EventKind::signal)
                        ? began
                        : history.time_of(EventKind::delivered).value_or(began);
  std::optional<Duration> longest;
  bool held = false;
  for (const Work& work : history.requests) {
    const bool open = history.has_socket_evidence ? work.read && *work.read <= began : work.sent < began;
    if (!(open || through_lag) || work.ended < began || work.by_replacement) continue;
    if (drill.ruling(work).outcome != Outcome::completed || !was_held(work)) continue;
    longest = std::max(longest.value_or(0s), std::min(work.ended, stop.exited) - from);
    held |= work.is_held();
  }
  if (!longest) return {.why_not = "no work that was in flight at the signal completed"};
  if (drill.baseline.endless) return {longest};
  const Duration enough = drill.scenario.hold.value_or(threshold::least_drain);
  if (*longest < enough)
    return {.why_not = fmt::format("the work ended {} after the signal, and proof needs {}", show(*longest),
                                   show(enough))};
  if (through_lag) return {longest};

  if (!held && !history.has_jobs()) {
    if (!drill.baseline.answers.empty() && drill.baseline.quickest < threshold::settling)
      return {.why_not = "the requests stayed open only because stopdrill's load queued them"};
    if (may_have_been_blocked(drill))
      return {.why_not = "requests waited unread, so a blocked event loop may be all that delayed the exit"};
  }
  const auto& idle_exit = drill.baseline.idle_exit;
  if (idle_exit && history.exit && !history.traits.keeps_serving && !exit_waited(drill, *idle_exit, *longest))
    return {
        .why_not = fmt::format("it takes {} to exit with no work too, so it may only have waited for a timer",
                               show(idle_exit->longest())),
        .may_be_timer = true};
  return {longest};
}

}  // namespace stopdrill
