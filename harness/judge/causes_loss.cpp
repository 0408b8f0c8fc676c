// How a target that got the signal, and was not killed, lost its work.
#include <fmt/format.h>

#include "judge/causes_rules.hpp"

namespace stopdrill {
namespace {

using enum FindingId;

/// Whether the work went wrong just when its handler would have finished anyway.
bool ran_to_its_end(const Clues& clues, const JudgedWork& work) {
  if (work.hold != HoldKind::none && work.released.value_or(Time::max()) > work.ended) return false;
  const JudgedWork* usual = clues.undisturbed();
  if (!usual || clues.scenario.is_endless()) return false;
  const Duration takes = usual->ended - usual->sent;
  // A held request's handler may have run during the hold, or only after it.
  if (work.released) return work.ended - *work.released < takes + same_moment;
  return about_equal(work.ended - work.read.value_or(work.sent), takes);
}

bool ends_at_exit(const Clues& clues, const JudgedWork& work) {
  return work.ended + same_moment >= clues.signalled + clues.exit.after;
}

std::string fixed_time(const Clues& clues, Duration time) {
  return fmt::format(
      "It waits for a fixed time, and not for its work: it exits about {} after {}, with or without "
      "work in flight.",
      show(time), clues.signal);
}

std::optional<Cause> refuses_too_soon(const Clues& clues) {
  if (clues.id != refused_while_routed) return std::nullopt;
  if (clues.any_lost([&](const JudgedWork& work) { return work.status == 503 && work.ended < clues.closed; }))
    return Cause{"It answers 503 as soon as the signal comes, while the platform is still sending requests.",
                 "Fail only the readiness route, and serve the rest through the lag. If --path is the "
                 "readiness route, give it as --ready, and choose another --path."};
  if (!clues.any_lost([&](const JudgedWork& work) { return work.ended + same_moment >= clues.closed; }))
    return std::nullopt;
  return Cause{
      fmt::format("It closed its listener {} after {}, while the platform was still sending requests.",
                  show(clues.closed - clues.signalled), clues.signal)};
}

std::optional<Cause> backlog(const Clues& clues) {
  const auto is_reset_by_close = [&](const JudgedWork& work) { return work.ended + at_once >= clues.closed; };
  if (clues.id != backlog_reset || !clues.any_lost(is_reset_by_close)) return std::nullopt;
  if (clues.any_lost([&](const JudgedWork& work) { return work.sent < clues.signalled; }))
    return Cause{
        "These requests were already waiting in the listener's backlog at the signal. It closed the "
        "listener without accepting them."};
  return Cause{
      fmt::format("It stopped accepting connections, but kept its listener open until {} after {}. New "
                  "connections waited in the backlog, and were reset when it closed.",
                  show(clues.closed - clues.signalled), clues.signal)};
}

std::optional<Cause> late_requests(const Clues& clues) {
  const auto is_late = [&](const JudgedWork& work) { return work.sent > clues.signalled; };
  if (!clues.is({dropped, truncated, wrong_response}) || clues.drill_index.name == DrillName::frozen ||
      !clues.all_lost(is_late))
    return std::nullopt;
  const auto fails_while_open = [&](const JudgedWork& work) {
    return work.ended < clues.closed && !ends_at_exit(clues, work);
  };
  if (clues.id == dropped && clues.any_lost(fails_while_open))
    return Cause{
        "It keeps its listener open after the signal, but hangs up on new requests. The reason is not "
        "established. "
        "Candidates: The handler closes something that new requests need, or the server turns them away "
        "without a 503 or a refused stream.",
        "Close the listener first, and serve all that it has accepted. Or end the traffic before the signal, "
        "with a "
        "`preStop` sleep."};
  if (clues.any_lost(fails_while_open))
    return Cause{
        "It keeps its listener open after the signal, but can no longer serve: the requests that failed "
        "were all sent after the signal. So the handler closes, or turns off, something that new "
        "requests need.",
        "Keep everything working for as long as the listener is open. Close the listener, wait for the "
        "requests, and only then close pools and clients."};
  if (!clues.all_lost([&](const JudgedWork& work) { return ends_at_exit(clues, work); })) return std::nullopt;
  const auto idle = clues.idle_exit();
  if (idle >= at_once && about_equal(idle.value_or(0s), clues.exit.after))
    return fixed_like(clues, dropped, fixed_time(clues, clues.exit.after));
  return fixed_like(clues, dropped,
                    "It accepts more requests after the signal, and exits without waiting for those.");
}

std::optional<Cause> streams_not_ended(const Clues& clues) {
  const auto cut = clues.cut_after();
  if (!clues.scenario.is_endless() || !clues.is({truncated, unclean_close}) || !cut) return std::nullopt;
  const bool waited = *cut >= at_once && clues.idle_exit() && !about_equal(*cut, *clues.idle_exit());
  return end_the_streams(
      clues,
      waited ? fmt::format("These streams never end by themselves, and it does not end them. It waited {} "
                           "for them, and then cut them. A longer deadline would not help.",
                           show(*cut))
             : fmt::format("It cut its open streams {} after {}, instead of ending them properly.",
                           show(*cut), clues.signal));
}

std::optional<Cause> not_flushed(const Clues& clues) {
  const JudgedWork* usual = clues.undisturbed();
  if (clues.id != truncated || !usual || usual->length < threshold::least_download ||
      clues.cut_after().value_or(Duration::max()) > threshold::longest_flush_cut)
    return std::nullopt;
  const bool is_written_at_once =
      usual->ended - usual->answered.value_or(usual->sent) < threshold::time_per_flushed_byte * usual->length;
  // One that also cuts running handlers waits for nothing at all.
  const bool cuts_handlers = clues.any_drill([](const JudgedDrill& drill) {
    return std::ranges::any_of(drill.requests, [&](const JudgedWork& work) {
      return work.lost && drill.is_in_flight(work) && !work.answered;
    });
  });
  if (!is_written_at_once || cuts_handlers) return std::nullopt;
  Cause cause{
      "The response was written, but not yet flushed: it closed the connection while the rest of a large "
      "body was still waiting to be sent.",
      "Count a response as in flight until its last byte has been written to the socket, not until the "
      "handler returns."};
  if (clues.runtime != Runtime::node) return cause;
  return Cause{
      cause.text,
      "`server.close` takes a connection for idle as soon as `end` is called. Call `end` only in the "
      "callback of the last `write`, or close just the listener, with "
      "`net.Server.prototype.close.call(server)`. Exit when every response has emitted `close`.",
      Runtime::node};
}

std::optional<Cause> fails_at_its_end(const Clues& clues) {
  const auto fails_by_itself = [&](const JudgedWork& work) {
    return ran_to_its_end(clues, work) && (clues.id == wrong_response || !ends_at_exit(clues, work));
  };
  if (!clues.is({wrong_response, dropped}) || clues.cut_at_once()) return std::nullopt;
  const auto is_early = [&](const JudgedWork& work) { return work.sent < clues.signalled; };
  if (!clues.any_lost(is_early) ||
      !clues.all_lost([&](const JudgedWork& work) { return !is_early(work) || fails_by_itself(work); }))
    return std::nullopt;
  return fixed_like(
      clues, wrong_response,
      "Its handlers ran for their usual time, and then failed. So the signal closes, or turns off, "
      "something that running handlers still need.");
}

/// Whether the first cut came just as the last of the other work in flight ended.
bool follows_other_work(const Clues& clues, Duration cut) {
  return std::ranges::any_of(clues.drill_index.requests, [&](const JudgedWork& work) {
    return !work.lost && clues.drill_index.is_in_flight(work) &&
           std::chrono::abs(clues.signalled + cut - work.ended) < same_moment / 2;
  });
}

std::optional<Cause> timer_or_deadline(const Clues& clues) {
  const auto cut = clues.cut_after();
  const bool gives_up = clues.id == crashed && clues.exit.code && cut && about_equal(*cut, clues.exit.after);
  if (!(clues.is_cut_work() || gives_up) || !cut || *cut < at_once) return std::nullopt;
  // A queue worker that is known to have no timer is only slow to exit.
  const KnownProgram* program = known_program(clues.runtime);
  if (clues.scenario.is_worker() && program && program->deadline.empty()) return std::nullopt;
  // A timer gives the same time in every drill; a slow exit on a busy machine does not.
  if (clues.any_drill(
          [&](const JudgedDrill& drill) { return first_cut_in(drill).value_or(*cut) < *cut / 2; }))
    return std::nullopt;
  const auto idle = clues.idle_exit();
  if (idle && about_equal(*idle, *cut))
    return gives_up ? std::nullopt : std::optional(Cause{fixed_time(clues, *cut)});
  // A job's end is seen only at the exit, which may be slow for other reasons.
  const bool is_timed = !clues.scenario.is_worker() || idle < at_once;
  if (!is_timed || idle > cut || follows_other_work(clues, *cut)) return std::nullopt;
  const std::string fix = fmt::format(
      "Make the drain's deadline longer than the longest {}, and keep it below the grace period ({}).{}",
      clues.scenario.is_worker() ? "job" : "request", show(clues.scenario.grace_period()),
      clues.closed - clues.signalled >= at_once && clues.closed + at_once < clues.signalled + *cut
          ? " The delay before the listener closes may count against it."
          : "");
  if (!idle || *cut - *idle < at_once)
    return with_setting(
        clues, &KnownProgram::deadline,
        {fmt::format("It cut its work {} after {}. The reason is not established. Candidates: Its own drain "
                     "deadline ran out, or it waits for a fixed time and not for the work.",
                     show(*cut), clues.signal),
         fix});
  return with_setting(
      clues, &KnownProgram::deadline,
      {fmt::format("Its own drain deadline ran out: it waited for the work until {} after {}, and then gave "
                   "up. With no work it exits after {}.",
                   show(*cut), clues.signal, show(*idle)),
       fix});
}

std::optional<Cause> does_not_wait(const Clues& clues) {
  if (!clues.is_cut_work() || !clues.cut_at_once()) return std::nullopt;
  const std::string after = fmt::format("{} after {}", show(clues.cut_after().value_or(0s)), clues.signal);
  const auto is_cancelled = [&](const JudgedWork& work) {
    return work.ending == Outcome::completed && !ran_to_its_end(clues, work);
  };
  if (clues.any_lost(is_cancelled))
    return fixed_like(
        clues, wrong_response,
        "The signal cancels running handlers: they ended their responses early, " + after + ".");
  if (clues.id == wrong_response) return std::nullopt;
  if (clues.exit.after >= at_once)
    return with_candidates(clues, "It closed connections that had a request in flight " + after +
                                      ", though it went on running.");
  return with_candidates(clues, fmt::format("It did not wait for the work in flight: after {} it {}.",
                                            show(clues.exit.after), describe(clues.exit)));
}

std::optional<Cause> fetched_job(const Clues& clues) {
  if (clues.id != job_lost || !clues.lost.empty()) return std::nullopt;
  return Cause{
      "No running job was cut. So it had taken the lost jobs from the queue, and neither started them nor "
      "handed them back.",
      "Check for the signal before fetching a job, not after. Run or hand back every job that was "
      "already fetched."};
}

}  // namespace

std::span<const CauseRule> loss_rules() {
  static constexpr CauseRule rules[] = {refuses_too_soon,  backlog,       late_requests,
                                        streams_not_ended, not_flushed,   fails_at_its_end,
                                        timer_or_deadline, does_not_wait, fetched_job};
  return rules;
}

}  // namespace stopdrill
