#include "judge/proof.hpp"

#include <fmt/format.h>

#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

bool had_arrivals(const History& history) {
  const auto signalled = history.time_of(EventKind::signal);
  return std::ranges::any_of(history.requests, [&](const Work& work) { return work.sent > signalled; });
}

/// A handler that blocks the event loop delays the exit too, which looks like a drain. It shows in requests
/// that wait unread and are then lost.
bool may_have_been_blocked(const Case& drill) {
  const History& history = drill.history;
  const Baseline& baseline = drill.baseline;
  const auto signalled = history.time_of(EventKind::signal);
  bool queued = false;
  bool lost_unread = false;
  std::vector<Time> ends;
  for (const Work& work : history.requests) {
    if (history.in_flight(work)) ends.push_back(work.ended);
    if (work.ended < signalled || work.unprocessed || history.in_flight(work)) continue;
    queued |= work.sent < signalled;
    lost_unread |= !work.read && work.wire != Outcome::completed &&
                   (work.sent < signalled || work.ended - work.sent > 20ms);
  }
  // An event loop may read them all first, and still run them one after another.
  std::ranges::sort(ends);
  queued |=
      ends.size() > 1 && ends.back() - ends.front() >= baseline.quickest * (std::ssize(ends) - 1) * 3 / 4;
  if (lost_unread) return queued || ends.size() == 1;

  // Where the platform has ended the traffic, nothing was there to be lost. Then a queue is sign enough,
  // unless the listener closed at once.
  const bool untested = drill.scenario.routing_lag() && !had_arrivals(history) &&
                        drill.after_signal(EventKind::listener_closed) > 25ms;
  return untested && (queued || (ends.size() == 1 && baseline.latency > baseline.quickest * 3 / 2));
}

/// A stall of ours hides nothing if our first look found the listener closed and the target still draining.
bool was_blurred(const History& history) {
  const auto stalled = history.time_of(EventKind::stalled);
  if (!stalled) return false;
  return had_arrivals(history) || history.time_of(EventKind::exited) < *stalled + 50ms;
}

/// A hold counts only if the request stayed unanswered until we released it.
bool was_held(const Work& work) {
  if (work.hold != Hold::body && work.hold != Hold::head) return true;
  return work.released && work.answered > work.released;
}

}  // namespace

bool judged_by_exit(Drill drill) {
  return drill == Drill::silent || drill == Drill::stuck || drill == Drill::startup;
}

std::string doubt_in(const Case& drill) {
  // What only our own hold provokes, such as a client's time-out, spoils that drill and no other.
  if (const auto natural = drill.with(Fate::natural);
      !natural.empty() && traffic_of(drill.history) == Drill::handler)
    return fmt::format(
        "It gave {}, but does so with no signal too, so that cannot be laid to the shutdown. Lower -c, "
        "choose another --path{}.",
        tally(natural),
        natural[0]->wire == Outcome::completed ? ", or name the status in --expect-status" : "");
  if (drill.has(Fate::overload))
    return "It was still draining when the grace period ended, but only because requests arrived faster than "
           "it can serve them. Lower -c, or choose a quicker --path.";
  if (drill.has(Fate::unwitnessed) && drill.has(Fate::served))
    return "Some requests were lost, and on this engine nothing shows whether the server had read them. Run "
           "stopdrill on the engine's own machine, or give -c 1.";
  return "";
}

Proof proof_of(const Case& drill) {
  const History& history = drill.history;
  const auto began = drill.stop_began();
  if (!history.unstaged.empty()) return {.lack = history.unstaged};
  if (!began) return {};
  if (was_blurred(history)) return {.lack = "the machine was too busy to keep requests arriving"};
  if (drill.has(Fate::declined)) return {.lack = "it declined an unfinished request, which is allowed"};
  if (drill.has(Fate::natural)) return {.lack = "the same happens with no signal"};
  if (history.name == Drill::frozen) return {.lack = "a frozen target can only be shown to fail"};

  // Measured from after the signal was sent to before the exit, so no delay of ours can lengthen it.
  const bool from_hook = began < history.time_of(EventKind::signal);
  const Time from = from_hook ? *began : history.time_of(EventKind::delivered).value_or(*began);
  const Time exited = history.time_of(EventKind::exited).value_or(Time::max());
  const bool through_lag =
      drill.scenario.routing_lag() > 0s && (history.name == Drill::routing || history.name == Drill::rollout);
  std::optional<Duration> longest;
  bool held = false;
  for (const Work& work : history.requests) {
    const bool open = history.witnessed ? work.read && *work.read <= *began : work.sent < *began;
    if (!(open || through_lag) || work.ended < *began || work.by_replacement) continue;
    if (work.outcome != Outcome::completed || !was_held(work)) continue;
    longest = std::max(longest.value_or(0s), std::min(work.ended, exited) - from);
    held |= work.hold != Hold::none;
  }
  if (!longest) return {.lack = "no work that was in flight at the signal completed"};
  if (drill.baseline.endless) return {longest};

  const Duration enough = drill.scenario.hold.value_or(50ms);
  if (*longest < enough)
    return {.lack = fmt::format("work outlived the signal by {}, and proof needs {}", show(*longest),
                                show(enough))};
  if (held || through_lag || drill.scenario.is_worker()) return {longest};
  if (!drill.baseline.answers.empty() && drill.baseline.quickest < 20ms)
    return {.lack = "the route is quick, and only a queue of ours kept its requests open"};
  if (may_have_been_blocked(drill))
    return {.lack = "requests waited unread, so a blocked event loop may only have delayed the exit"};
  return {longest};
}

}  // namespace stopdrill
