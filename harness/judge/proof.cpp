// A pass needs proof.
#include "judge/proof.hpp"

#include <fmt/format.h>

#include "history/thresholds.hpp"
#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

bool had_arrivals(const JudgedHistory& drill) {
  return std::ranges::any_of(drill.history.requests,
                             [&](const Work& work) { return work.sent > drill.stop.drain; });
}

/// A handler that blocks the event loop delays the exit too, which looks like a drain. It shows in requests
/// that wait unread and are then lost.
bool may_have_been_blocked(const JudgedHistory& drill) {
  const History& history = drill.history;
  const Baseline& baseline = drill.baseline;
  const Stop& stop = drill.stop;
  bool queued = false;
  bool lost_unread = false;
  std::vector<Time> ends;
  for (const Work& work : history.requests) {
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
  // Where the platform has ended the traffic, nothing was there to be lost. Then a queue is sign enough,
  // unless the listener closed at once.
  const bool untested = drill.scenario.routing_lag() && !had_arrivals(drill) && stop.closed != Stop::never &&
                        stop.closed - stop.drain > threshold::prompt_close;
  return untested &&
         (queued || (ends.size() == 1 && baseline.latency > baseline.quickest * threshold::serial_latency));
}

/// A stall of ours may have cost the last arrivals. It hides nothing if one of them outlived the listener all
/// the same, or if our first look found the listener closed and the target still draining.
bool was_blurred(const JudgedHistory& drill) {
  const auto stalled = drill.history.time_of(EventKind::stalled);
  const auto outlived_listener = [&](const Work& work) {
    return work.sent > drill.stop.drain && work.ending == Outcome::completed &&
           work.ended - threshold::least_drain > drill.stop.closed;
  };
  // Where the listener is out of sight, a refusal is that first look.
  const auto was_let_in = [&](const Work& work) { return work.sent > drill.stop.drain && !work.unprocessed; };
  return stalled && std::ranges::none_of(drill.history.requests, outlived_listener) &&
         (std::ranges::any_of(drill.history.requests, was_let_in) ||
          drill.stop.exited < *stalled + threshold::least_drain);
}

/// A hold counts only if the request stayed unanswered until we released it.
bool was_held(const Work& work) {
  if (work.hold != HoldKind::body && work.hold != HoldKind::head) return true;
  return work.released && work.answered > work.released;
}

/// A timer ends a target as soon with work as without. So either work must complete after an idle target
/// would have gone, or the wait before the exit must have grown with the work.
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

/// Requests that went wrong with no signal. Those that a hold of ours provoked spoil only their own drill.
Requests failed_anyway(const JudgedHistory& drill) {
  Requests failed = drill.with(Excuse::without_signal);
  std::erase_if(failed, [](const Work* work) { return work->hold != HoldKind::none; });
  return failed;
}

}  // namespace

bool judged_by_exit(DrillName drill) {
  return drill == DrillName::silent || drill == DrillName::stuck || drill == DrillName::startup;
}

std::string doubt_in(const JudgedHistory& drill) {
  // The baseline speaks for itself, and a control only for the drills that it is compared with.
  if (drill.history.name == DrillName::quiet || drill.history.controls) return "";
  if (const Requests failed = failed_anyway(drill); !failed.empty())
    return fmt::format(
        "It gave {}, but does so with no signal too, so the shutdown may not be the cause. Lower -c, "
        "choose another --path{}.",
        tally(drill, failed, false),
        failed[0]->ending == Outcome::completed ? ", or name the status in --expect-status" : "");
  if (drill.overloaded)
    return "It was still draining when the grace period ended, but only because requests arrived faster than "
           "it can serve them. Lower -c, or choose a quicker --path.";
  if (drill.has(RequestClass::unseen) && drill.has(RequestClass::good))
    return "Some requests were lost, and here nothing shows whether the server had read them. Run "
           "stopdrill on the engine's own machine, or give -c 1.";
  return "";
}

Proof proof_of(const JudgedHistory& drill) {
  const History& history = drill.history;
  const Stop& stop = drill.stop;
  if (!history.setup_failure.empty()) return {.lack = history.setup_failure};
  if (stop.drain == Stop::never) return {};
  if (was_blurred(drill)) return {.lack = "the machine was too busy to keep requests arriving"};
  if (history.name == DrillName::frozen) return {.lack = "a frozen target can only be shown to fail"};
  const auto was_settled = [&](const Work* work) { return work->settled && work->ended >= stop.drain; };
  if (std::ranges::any_of(drill.with(Excuse::unfinished), was_settled))
    return {.lack = "it declined an unfinished request, which is allowed"};
  if (history.longer && std::ranges::any_of(drill.with(Excuse::our_queue), was_settled))
    return {.lack = "it lost requests that came after the platform's traffic had ended"};
  if (!drill.with(Excuse::without_signal).empty()) return {.lack = "the same happens with no signal"};

  const bool spans_hook = history.name == DrillName::routing || history.name == DrillName::rollout;
  const bool through_lag = spans_hook && drill.scenario.routing_lag() > 0s;
  const Time began = spans_hook ? stop.began : stop.drain;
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
    held |= work.hold != HoldKind::none;
  }
  if (!longest) return {.lack = "no work that was in flight at the signal completed"};
  if (drill.baseline.endless) return {longest};
  const Duration enough = drill.scenario.hold.value_or(threshold::least_drain);
  if (*longest < enough)
    return {.lack = fmt::format("work outlived the signal by {}, and proof needs {}", show(*longest),
                                show(enough))};
  if (through_lag) return {longest};

  if (!held && !drill.scenario.is_worker()) {
    if (!drill.baseline.answers.empty() && drill.baseline.quickest < threshold::settling)
      return {.lack = "the route is quick, and its requests stayed open only because our load queued them"};
    if (may_have_been_blocked(drill))
      return {.lack = "requests waited unread, so a blocked event loop may only have delayed the exit"};
  }
  const auto& idle_exit = drill.baseline.idle_exit;
  if (idle_exit && history.exit && !is_deploy(history.name) && !exit_waited(drill, *idle_exit, *longest))
    return {
        .lack = fmt::format("it takes {} to exit with no work too, so it may only have waited for a timer",
                            show(idle_exit->longest())),
        .may_be_timer = true};
  return {longest};
}

}  // namespace stopdrill
