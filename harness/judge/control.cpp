// Separates what the shutdown caused from what would have happened anyway.
#include "history/thresholds.hpp"
#include "judge/judged_history.hpp"

namespace stopdrill {

/// Our load is to blame for what SIGKILL cut if the target finished all that it had at the signal, took
/// nothing new after closing its listener, and was still serving our later requests when it was killed.
void JudgedHistory::excuse_overload() {
  const Duration step = 2 * baseline.quickest + threshold::same_moment;
  if (stop.killed == Stop::never || stop.closed > stop.killed - 2 * step || baseline.endless) return;
  bool working = false;
  for (const Work& work : history.requests) {
    const bool completed = work.ending == Outcome::completed;
    if (completed ? work.sent > stop.closed : history.is_in_flight(work)) return;
    working |= completed && work.ended > stop.killed - step;
  }
  if (!working) return;
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    if ((classes_[i] != RequestClass::dropped && classes_[i] != RequestClass::truncated) ||
        history.requests[i].ended < stop.killed)
      continue;
    excuse(i, Excuse::our_queue);
    overloaded = true;
  }
}

/// Every wrong answer needs a control. A loss at the moment of the signal, the kill or the exit does not, so
/// the usual failures are reported quickly.
std::vector<std::size_t> JudgedHistory::in_need_of_control() const {
  Time last_served{};
  Duration moment = threshold::same_moment;
  for (const Work& work : history.requests) {
    if (work.ending == Outcome::completed) last_served = std::max(last_served, work.ended);
    if (work.sent < stop.drain) moment += threshold::per_connection;
  }
  std::vector<std::size_t> answers, losses;
  bool may_have_other_cause = baseline.loses;
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    const Work& work = history.requests[i];
    if (classes_[i] <= RequestClass::cut_with_orphans) continue;
    if (work.ending == Outcome::completed) {
      answers.push_back(i);
      continue;
    }
    if (baseline.endless || history.was_frozen() || work.unprocessed || work.ended >= stop.killed) continue;
    const Time ended = std::min(work.ended, stop.exited);
    if (std::chrono::abs(ended - stop.drain) < moment && !baseline.loses) continue;
    if (!stop.was_read(work) && ended >= stop.open_until - moment) continue;
    losses.push_back(i);
    // Our hold may have triggered one of the target's timeouts.
    may_have_other_cause |=
        work.is_held() || (ended < stop.exited && ended < last_served) || ended < stop.exited - moment;
  }
  if (may_have_other_cause) answers.insert(answers.end(), losses.begin(), losses.end());
  return answers;
}

void JudgedHistory::compare_with_control() {
  const std::vector<std::size_t> doubtful = in_need_of_control();
  if (!control_) {
    for (const std::size_t i : doubtful) classes_[i] = RequestClass::needs_control;
    return;
  }
  std::set<Answer> statuses;
  std::set<bool> losses;  // Whether the response had begun.
  bool unmatched = false;
  for (const Work& work : control_->requests) {
    if (work.ending == Outcome::completed) {
      statuses.insert(answer_of(work));
      unmatched |= !work.body_matched && baseline.accepts_status(scenario, work);
    } else if (work.ending != Outcome::timeout && !work.unprocessed) {
      losses.insert(work.answered.has_value());
    }
  }
  for (const std::size_t i : doubtful) {
    const Work& work = history.requests[i];
    // BodyComparison has already learnt from the control what may vary.
    const bool shown = work.ending != Outcome::completed          ? losses.contains(work.answered.has_value())
                       : !baseline.accepts_status(scenario, work) ? statuses.contains(answer_of(work))
                                                                  : unmatched;
    if (shown) excuse(i, Excuse::without_signal);
  }
}

}  // namespace stopdrill
