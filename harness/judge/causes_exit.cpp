// What delayed the exit, made it abnormal, or was left behind. The texts are in advice/causes/exit.txt.
#include "judge/causes.hpp"

namespace stopdrill {
namespace {

using enum FindingId;

/// Whether the exit is late because of what the drill had open: with nothing open, it comes sooner.
bool is_held_open(const FindingFacts& facts) {
  if (!is_late_exit(facts.id) || facts.drill.traits.is_baseline) return false;
  const auto& idle = facts.idle_exit;
  return !facts.quiet ||
         (idle && idle->measured < facts.exit.after && !about_equal(idle->measured, facts.exit.after));
}

bool was_open_at_kill(const FindingFacts& facts, const JudgedWork& work) {
  return work.read && work.ended >= facts.killed && !work.by_replacement;
}

bool had_work_at_kill(const FindingFacts& facts) {
  return facts.any_work([&](const JudgedWork& work) { return was_open_at_kill(facts, work); });
}

Cause socket_file(const FindingFacts& facts) {
  if (facts.id != cleanup_failed || !facts.drill.event(EventKind::restart_failed)) return {};
  return {"socket-file-left"};
}

Cause cut_by_the_kill(const FindingFacts& facts) {
  if (!facts.exit.killed) return {};
  if (facts.id == cleanup_failed) return {"killed-in-cleanup", "fix-killed-first"};
  const auto is_cut = [&](const JudgedWork& work) { return work.ended >= facts.killed; };
  if (!(facts.is_cut_work() || facts.id == backlog_reset) || !facts.all_lost(is_cut)) return {};
  return {"cut-by-kill", "fix-killed-first"};
}

Cause suspended(const FindingFacts& facts) {
  if (facts.id != killed || std::ranges::none_of(facts.drill.survivors, &Process::stopped)) return {};
  return {"process-suspended"};
}

Cause endless_stream(const FindingFacts& facts) {
  if (!facts.scenario.is_endless() || !is_held_open(facts) || !had_work_at_kill(facts)) return {};
  return with_fix_for_streams(facts, "waits-for-streams");
}

/// Whether a client's connection was still served, with no close notice, in the second half of the wait.
bool keeps_connection_in_use(const JudgedDrill& drill) {
  const auto closed = drill.time_of(EventKind::listener_closed);
  const auto signalled = drill.time_of(EventKind::signal);
  if (!closed || !signalled || !drill.exit) return false;
  const Time halfway = *signalled + drill.exit->after / 2;
  return std::ranges::any_of(drill.requests, [&](const JudgedWork& work) {
    return (work.reused || drill.proxied) && work.sent > *closed && work.ending == Outcome::completed &&
           !work.close_notice && !work.by_replacement && work.ended > halfway;
  });
}

Cause connection_in_use(const FindingFacts& facts) {
  if (!is_held_open(facts)) return {};
  const bool in_use = keeps_connection_in_use(facts.drill) ||
                      (facts.id == killed && facts.any_drill([](const JudgedDrill& drill) {
                        return drill.event(EventKind::killed) && keeps_connection_in_use(drill);
                      }));
  if (!in_use) return {};
  return {facts.scenario.is_http2() ? "http2-connection-in-use" : "http1-connection-in-use"};
}

Cause unused_connection(const FindingFacts& facts) {
  const JudgedDrill& drill = facts.drill;
  const auto is_busy = [&](const JudgedWork& work) { return work.read && facts.ends_at_exit(work); };
  const bool had_one =
      facts.exit.killed ? drill.open_connections > 0 : drill.traits.leaves_open != OpenConnection::none;
  if (!is_held_open(facts) || !had_one || facts.any_work(is_busy)) return {};
  if (drill.traits.leaves_open == OpenConnection::silent) return {"waits-for-silent-connection"};
  return {"waits-for-idle-connection", facts.scenario.is_http2() ? "send-goaway" : "close-idle-connections"};
}

Cause keeps_accepting(const FindingFacts& facts) {
  if (!facts.kept_listening() || facts.drill.listener.empty() || !facts.drill.has_socket_evidence) return {};
  if (!facts.idle_exit)
    return {"never-closed-listener", facts.surviving_children().empty() ? "" : "or-children-not-told"};
  const auto is_late_arrival = [&](const JudgedWork& work) {
    return work.ending == Outcome::completed && work.sent > facts.signalled + facts.exit.after / 2;
  };
  if (facts.any_work(is_late_arrival)) return {"keeps-accepting"};
  return {};
}

Cause work_outlasts_grace(const FindingFacts& facts) {
  if (facts.id != killed || !is_held_open(facts) || !had_work_at_kill(facts)) return {};
  if (facts.drill.traits.never_releases) return {"no-drain-deadline", "where-to-set-deadline"};
  const auto is_late_success = [&](const JudgedWork& work) {
    return work.ending == Outcome::completed && !work.by_replacement &&
           work.ended > facts.killed - facts.exit.after / 2;
  };
  if (facts.any_work(is_late_success)) return {"too-much-work"};
  const JudgedWork* usual = facts.undisturbed();
  const auto needs_longer = [&](const JudgedWork& work) {
    const bool held = work.is_held() && work.released.value_or(Time::max()) >= facts.killed;
    return was_open_at_kill(facts, work) &&
           (held || (usual && work.sent + (usual->ended - usual->sent) >= facts.killed));
  };
  return {facts.any_work(needs_longer) ? "work-longer-than-grace" : "work-overdue"};
}

Cause late_with_no_work(const FindingFacts& facts) {
  if (!is_late_exit(facts.id) || !facts.quiet || is_held_open(facts)) return {};
  if (!facts.idle_exit)
    return {"stays-when-idle", facts.surviving_children().empty() ? "" : "or-waits-for-child",
            facts.closed < facts.killed ? "" : "or-ignores-signal"};
  if (about_equal(facts.idle_exit->measured, facts.exit.after)) return {"slow-when-idle"};
  return {};
}

Cause closed_listener_is_fatal(const FindingFacts& facts) {
  const auto is_that_error = [&](const LogLine& line) {
    return line.at > facts.signalled && line.text.find("http: Server closed") != std::string::npos;
  };
  const bool fails_at_once = facts.exit.code.value_or(0) != 0 && facts.exit_delay.is_at_once();
  if (!(facts.id == crashed || facts.is_cut_work()) || !fails_at_once ||
      std::ranges::none_of(facts.drill.log, is_that_error))
    return {};
  return {"server-closed-is-fatal"};
}

Cause children_left(const FindingFacts& facts) {
  const Event* swept = facts.drill.event(EventKind::swept);
  if (!swept) return {};
  const auto ends_with_them = [&](const JudgedWork& work) { return work.ended >= swept->at; };
  if (facts.id == orphans || (facts.is_cut_work() && facts.all_lost(ends_with_them)))
    return {"children-left"};
  return {};
}

}  // namespace

std::vector<CauseRule> exit_rules() {
  return {socket_file,       cut_by_the_kill,          suspended,       endless_stream,
          connection_in_use, unused_connection,        keeps_accepting, work_outlasts_grace,
          late_with_no_work, closed_listener_is_fatal, children_left};
}

}  // namespace stopdrill
