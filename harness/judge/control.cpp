// Telling what the shutdown caused from what would have happened anyway (rule 6).
#include "judge/fate.hpp"

namespace stopdrill {
namespace {

bool is_cut(Fate fate) { return fate == Fate::dropped || fate == Fate::truncated; }

/// Whether it was killed while working through a queue that only our arrivals had made too long.
bool is_overloaded(const Case& drill) {
  const History& history = drill.history;
  const auto killed = history.time_of(EventKind::killed);
  const auto closed = history.time_of(EventKind::listener_closed);
  const Duration step = 2 * drill.baseline.quickest + 50ms;
  if (!killed || !closed || *killed - *closed < 2 * step || drill.baseline.endless) return false;
  bool working = false;
  for (const Work& work : history.requests) {
    if (history.in_flight(work) && work.wire != Outcome::completed) return false;
    working |= work.wire == Outcome::completed && work.ended > *killed - step;
  }
  return working;
}

}  // namespace

/// A loss that comes with the signal, the kill or the exit needs no control, so the usual failures stay
/// quick.
void Case::doubt_losses() {
  const auto signalled = history.time_of(EventKind::signal);
  if (!signalled || baseline.endless || history.name == Drill::frozen) return;
  const Time killed = history.time_of(EventKind::killed).value_or(Time::max());
  const Time exited = history.time_of(EventKind::exited).value_or(Time::max());
  const bool overloaded = is_overloaded(*this);
  Time last_served{};
  for (const Work& work : history.requests)
    if (work.wire == Outcome::completed) last_served = std::max(last_served, work.ended);

  // A dying process closes its connections one by one before its exit shows.
  const Duration moment = 50ms + 50us * history.in_flight();
  std::vector<std::size_t> unexplained;
  bool went_on = baseline.loses;
  for (std::size_t i = 0; i < fates.size(); ++i) {
    const Work& work = history.requests[i];
    if (!is_cut(fates[i])) continue;
    if (overloaded && work.ended >= killed) fates[i] = Fate::overload;
    const Time ended = std::min(work.ended, exited);
    if (work.ended >= killed || (ended < *signalled + moment && !baseline.loses)) continue;
    unexplained.push_back(i);
    // A hold of ours may have run into one of the target's time-outs.
    went_on |= work.hold != Hold::none || (ended < exited && ended < last_served) || ended < exited - moment;
  }
  if (went_on)
    for (const std::size_t i : unexplained) fates[i] = Fate::odd_loss;
}

/// What the target does with no signal.
struct Case::Control {
  const std::vector<Prefix>& prefixes;
  std::set<Answer> answers;
  std::set<bool> losses;  ///< Whether the response had begun.
  bool body_varies = false;
  bool length_varies = false;
  bool wording_varies = false;
};

Fate Case::settle_body(const Work& work, const Control& control) const {
  if (baseline.body && !control.body_varies) {
    const bool is_start = std::ranges::any_of(control.prefixes, [&](const Prefix& prefix) {
      return prefix.length == work.length && prefix.digest == work.digest;
    });
    return is_start ? Fate::truncated : Fate::wrong;
  }
  if (!scenario.expect_body.empty()) return control.body_varies ? Fate::natural : Fate::wrong;
  // Clocks and ids change a body, but not its wording and hardly its length.
  const bool reworded = baseline.is_reworded(work) && !control.wording_varies;
  if (!reworded && (control.length_varies || baseline.accepts_length(work))) return Fate::served;
  const bool cut =
      work.length < baseline.length && work.answered && work.answered < history.time_of(EventKind::signal);
  return cut ? Fate::truncated : Fate::wrong;
}

void Case::settle(const History& undisturbed) {
  Control control{undisturbed.prefixes};
  for (const Work& work : undisturbed.requests) {
    if (work.wire == Outcome::completed) {
      control.answers.insert(answer_of(work));
      if (!baseline.accepts_status(scenario, work)) continue;
      control.body_varies |= !baseline.accepts_body(scenario, work);
      control.length_varies |= !baseline.accepts_length(work);
      control.wording_varies |= work.wording != baseline.wording;
    } else if (work.wire != Outcome::timeout && !work.unprocessed) {
      control.losses.insert(work.answered.has_value());
    }
  }

  for (std::size_t i = 0; i < fates.size(); ++i) {
    const Work& work = history.requests[i];
    Fate& fate = fates[i];
    if (fate == Fate::odd_loss) {
      fate = control.losses.contains(work.answered.has_value()) ? Fate::natural
             : work.answered                                    ? Fate::truncated
                                                                : Fate::dropped;
    } else if (fate == Fate::odd_status) {
      const bool owed = is_refusal(work) ? is_under_way(work) : admitted(work);
      fate = control.answers.contains(answer_of(work)) ? Fate::natural
             : routed(work) && !owed                   ? Fate::turned_away
                                                       : Fate::wrong;
    } else if (fate == Fate::odd_body) {
      fate = settle_body(work, control);
    }
  }
}

}  // namespace stopdrill
