// How a target that got the signal, and was not killed, lost its work. The texts are in
// advice/causes/loss.txt.
#include "judge/causes.hpp"

namespace stopdrill {
namespace {

using enum FindingId;
using threshold::at_once;
using threshold::same_moment;

/// Whether the work went wrong just when its handler would have finished anyway.
bool ran_to_its_end(const FindingFacts& facts, const JudgedWork& work) {
  if (work.is_held() && work.released.value_or(Time::max()) > work.ended) return false;
  const JudgedWork* usual = facts.undisturbed();
  if (!usual || facts.scenario.is_endless()) return false;
  const Duration takes = usual->ended - usual->sent;
  // A held request's handler may have run during the hold, or only after it.
  if (work.released) return work.ended - *work.released < takes + same_moment;
  return about_equal(work.ended - work.read.value_or(work.sent), takes);
}

/// Whether the target waits for this long when it has no work too.
bool is_fixed_wait(const FindingFacts& facts, const Delay& delay) {
  return facts.idle_exit && !facts.idle_exit->is_at_once() && facts.idle_exit->matches(delay);
}

Cause refuses_too_soon(const FindingFacts& facts) {
  if (facts.id != refused_while_routed) return {};
  if (facts.any_lost([&](const JudgedWork& work) { return work.status == 503 && work.ended < facts.closed; }))
    return {"answers-503-too-soon"};
  if (facts.any_lost([&](const JudgedWork& work) { return work.ended + same_moment >= facts.closed; }))
    return {"closes-listener-too-soon"};
  return {};
}

Cause backlog(const FindingFacts& facts) {
  const auto is_reset_by_close = [&](const JudgedWork& work) { return work.ended + at_once >= facts.closed; };
  if (facts.id != backlog_reset || !facts.any_lost(is_reset_by_close)) return {};
  const auto is_early = [&](const JudgedWork& work) { return work.sent < facts.signalled; };
  return {facts.any_lost(is_early) ? "backlog-not-accepted" : "listener-left-open"};
}

Cause late_requests(const FindingFacts& facts) {
  const auto is_late = [&](const JudgedWork& work) { return work.sent > facts.signalled; };
  if (!facts.is({dropped, truncated, wrong_response}) || facts.drill.was_frozen() || !facts.all_lost(is_late))
    return {};
  const auto fails_while_open = [&](const JudgedWork& work) {
    return work.ended < facts.closed && !facts.ends_at_exit(work);
  };
  if (facts.any_lost(fails_while_open))
    return {facts.id == dropped ? "drops-new-requests" : "fails-new-requests"};
  if (!facts.all_lost([&](const JudgedWork& work) { return facts.ends_at_exit(work); })) return {};
  return {is_fixed_wait(facts, facts.exit_delay) ? "fixed-wait" : "exits-with-new-requests",
          "wait-for-requests"};
}

Cause streams_not_ended(const FindingFacts& facts) {
  if (!facts.scenario.is_endless() || !facts.is({truncated, unclean_close}) || !facts.cut) return {};
  const bool waited = !facts.cut->is_at_once() && facts.idle_exit && !facts.idle_exit->matches(*facts.cut);
  return with_fix_for_streams(facts, waited ? "streams-cut-at-deadline" : "streams-cut");
}

Cause not_flushed(const FindingFacts& facts) {
  const JudgedWork* usual = facts.undisturbed();
  if (facts.id != truncated || !usual || usual->length < threshold::least_download || !facts.cut ||
      facts.cut->measured > threshold::longest_flush_cut)
    return {};
  const bool is_written_at_once =
      usual->ended - usual->answered.value_or(usual->sent) < threshold::time_per_flushed_byte * usual->length;
  // A target that also cuts off running handlers does not wait for anything.
  const bool cuts_handlers = facts.any_drill([](const JudgedDrill& drill) {
    return std::ranges::any_of(drill.requests, [&](const JudgedWork& work) {
      return work.lost && drill.is_in_flight(work) && !work.answered;
    });
  });
  if (!is_written_at_once || cuts_handlers) return {};
  return {"not-flushed"};
}

Cause fails_at_its_end(const FindingFacts& facts) {
  // The measured time counts here, because a handler that computes is never asleep.
  if (!facts.is({wrong_response, dropped}) || (facts.cut && facts.cut->measured < at_once)) return {};
  const auto fails_by_itself = [&](const JudgedWork& work) {
    return ran_to_its_end(facts, work) && (facts.id == wrong_response || !facts.ends_at_exit(work));
  };
  const auto is_early = [&](const JudgedWork& work) { return work.sent < facts.signalled; };
  if (!facts.any_lost(is_early) ||
      !facts.all_lost([&](const JudgedWork& work) { return !is_early(work) || fails_by_itself(work); }))
    return {};
  return {"handlers-fail-at-end"};
}

/// Whether the first loss came just as other work in flight completed.
bool follows_other_work(const FindingFacts& facts, Duration cut) {
  return facts.any_work([&](const JudgedWork& work) {
    return !work.lost && facts.drill.is_in_flight(work) &&
           std::chrono::abs(facts.signalled + cut - work.ended) < same_moment / 2;
  });
}

/// Whether the time of the first loss may have been set by a timer of the target's.
bool may_be_timer(const FindingFacts& facts, const Delay& cut) {
  // A queue worker that is known to have no deadline is only slow to exit.
  const KnownProgram* program = facts.program;
  if (facts.has_jobs && program && !program->commands.empty() && !program->fixes.contains("deadline"))
    return false;
  // A timer gives the same time in every drill.
  return !cut.is_at_once() && !facts.any_drill([&](const JudgedDrill& drill) {
    return first_cut_in(drill).value_or(cut).measured < cut.measured / 2;
  });
}

Cause timer_or_deadline(const FindingFacts& facts) {
  if (!facts.cut || !may_be_timer(facts, *facts.cut)) return {};
  const bool gives_up = facts.id == crashed && facts.exit.code && facts.cut->matches(facts.exit_delay);
  if (!facts.is_cut_work() && !gives_up) return {};
  if (is_fixed_wait(facts, *facts.cut)) return gives_up ? Cause() : Cause{"fixed-wait"};

  const Duration cut = facts.cut->measured;
  const Duration idle = facts.idle_exit.value_or(Delay()).measured;
  // We see the end of an interrupted job only at the exit, which may be slow for other reasons.
  if ((facts.has_jobs && idle >= at_once) || idle > cut || follows_other_work(facts, cut)) return {};
  const bool closes_late =
      facts.closed - facts.signalled >= at_once && facts.closed < facts.signalled + cut - at_once;
  return {facts.idle_exit && cut - idle >= at_once ? "own-deadline" : "deadline-or-fixed-wait",
          "raise-deadline", closes_late ? "delay-may-count" : "", "where-to-set-deadline"};
}

Cause does_not_wait(const FindingFacts& facts) {
  if (!facts.is_cut_work() || !facts.cut_at_once()) return {};
  // A worker that was never asleep may have been running its job.
  if (facts.has_jobs && facts.exit.after >= at_once) return {};
  const auto is_cancelled = [&](const JudgedWork& work) {
    return work.ending == Outcome::completed && !ran_to_its_end(facts, work);
  };
  if (facts.any_lost(is_cancelled)) return {"handlers-cancelled"};
  if (facts.id == wrong_response) return {};
  return {facts.exit_delay.is_at_once() ? "did-not-wait" : "closed-busy-connections"};
}

Cause fetched_job(const FindingFacts& facts) {
  if (facts.id != job_lost || !facts.lost.empty()) return {};
  return {"fetched-jobs-lost"};
}

}  // namespace

std::vector<CauseRule> loss_rules() {
  return {refuses_too_soon, backlog,           late_requests, streams_not_ended, not_flushed,
          fails_at_its_end, timer_or_deadline, does_not_wait, fetched_job};
}

}  // namespace stopdrill
