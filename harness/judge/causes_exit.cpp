// What delayed the exit, made it abnormal, or was left behind by it.
#include <fmt/format.h>

#include "judge/causes_rules.hpp"

namespace stopdrill {
namespace {

using enum FindingId;

bool is_late(const Clues& clues) { return clues.is({killed, over_budget, slow_exit}); }

/// Whether the exit is late because of what the drill did: with nothing open, it comes sooner.
bool is_held_open(const Clues& clues) {
  if (!is_late(clues) || clues.drill_index.name == DrillName::quiet) return false;
  const auto idle = clues.idle_exit();
  return !clues.quiet || (idle && *idle < clues.exit.after && !about_equal(*idle, clues.exit.after));
}

bool was_open_at_kill(const Clues& clues, const JudgedWork& work) {
  return work.read && work.ended >= clues.killed && !work.by_replacement;
}

std::optional<Cause> socket_file(const Clues& clues) {
  const Event* failed = clues.drill_index.event(EventKind::restart_failed);
  if (clues.id != cleanup_failed || !failed) return std::nullopt;
  return Cause{
      fmt::format("It left its socket file {} behind, and the next start cannot listen while that file "
                  "exists.",
                  failed->detail),
      "Remove the socket file at the exit. Also remove an old one before listening, because SIGKILL "
      "leaves it behind too."};
}

std::optional<Cause> cut_by_the_kill(const Clues& clues) {
  if (!clues.exit.killed) return std::nullopt;
  const std::string fix = "Fix the `killed` finding first.";
  if (clues.id == cleanup_failed) return Cause{"It got SIGKILL before it had finished its clean-up.", fix};
  const auto is_cut = [&](const JudgedWork& work) { return work.ended >= clues.killed; };
  if (!(clues.is_cut_work() || clues.id == backlog_reset) || !clues.all_lost(is_cut)) return std::nullopt;
  return Cause{"The SIGKILL at the end of the grace period cut this work.", fix};
}

std::optional<Cause> suspended(const Clues& clues) {
  if (clues.id != killed || std::ranges::none_of(clues.drill_index.survivors, &Process::stopped))
    return std::nullopt;
  return Cause{"It was suspended (state T), and a suspended process cannot run its handler.",
               "Find what sends it SIGSTOP or SIGTSTP, or makes it read from a terminal."};
}

std::optional<Cause> endless_stream(const Clues& clues) {
  const auto is_open = [&](const JudgedWork& work) { return was_open_at_kill(clues, work); };
  if (!clues.scenario.is_endless() || !is_held_open(clues) ||
      std::ranges::none_of(clues.drill_index.requests, is_open))
    return std::nullopt;
  return end_the_streams(clues, "It waits for its open streams, and they never end by themselves.");
}

/// Whether a client's connection was still served, with no close notice, in the later half of the wait.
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

std::optional<Cause> connection_in_use(const Clues& clues) {
  if (!is_held_open(clues)) return std::nullopt;
  const bool in_use = keeps_connection_in_use(clues.drill_index) ||
                      (clues.id == killed && clues.any_drill([](const JudgedDrill& drill) {
                        return drill.event(EventKind::killed) && keeps_connection_in_use(drill);
                      }));
  if (!in_use) return std::nullopt;
  const bool http2 = clues.scenario.is_http2();
  return fixed_like(
      clues, http2 ? no_goaway : no_close_notice,
      fmt::format("It closed its listener, but went on serving an open connection and sent no {}. "
                  "So the client kept using that connection, and the drain never ended.",
                  http2 ? "GOAWAY" : "`Connection: close`"));
}

std::optional<Cause> unused_connection(const Clues& clues) {
  const JudgedDrill& drill = clues.drill_index;
  const bool silent = drill.name == DrillName::silent;
  const auto is_busy = [&](const JudgedWork& work) {
    return work.read && work.ended + same_moment >= clues.signalled + clues.exit.after;
  };
  const bool had_one =
      clues.exit.killed ? drill.open_connections > 0 : silent || drill.name == DrillName::keepalive;
  if (!is_held_open(clues) || !had_one || std::ranges::any_of(drill.requests, is_busy)) return std::nullopt;
  if (silent) return fixed_like(clues, slow_exit, "It waits for a connection that has not sent a request.");
  return fixed_like(clues, clues.scenario.is_http2() ? no_goaway : slow_exit,
                    "It waits for an idle keep-alive connection, instead of closing it.");
}

std::optional<Cause> goes_on_accepting(const Clues& clues) {
  if (!clues.kept_listening() || clues.drill_index.listener.empty() || !clues.drill_index.has_socket_evidence)
    return std::nullopt;
  const auto is_late_arrival = [&](const JudgedWork& work) {
    return work.ending == Outcome::completed && work.sent > clues.signalled + clues.exit.after / 2;
  };
  if (clues.idle_exit() && std::ranges::any_of(clues.drill_index.requests, is_late_arrival))
    return Cause{"It goes on accepting new requests after the signal, so its drain never ends.",
                 "Close the listener before waiting for the requests in flight, or stop the traffic first "
                 "with a `preStop` sleep."};
  if (clues.idle_exit()) return std::nullopt;
  const bool has_children = !clues.surviving_children().empty();
  return Cause{
      fmt::format("It never closed its listener after {}. The reason is not established. Candidates: It "
                  "ignores that signal, {}or it sleeps for longer than the grace period before it drains.",
                  clues.signal,
                  has_children ? "it does not pass the signal on to its child processes, " : ""),
      "Make the handler close the listener, stop any child processes, and exit after the work in "
      "flight. Keep any delay well inside the grace period."};
}

std::optional<Cause> work_outlasts_grace(const Clues& clues) {
  const auto& all = clues.drill_index.requests;
  const auto is_open = [&](const JudgedWork& work) { return was_open_at_kill(clues, work); };
  if (clues.id != killed || !is_held_open(clues) || std::ranges::none_of(all, is_open)) return std::nullopt;
  if (clues.drill_index.name == DrillName::stuck)
    return with_setting(clues, &KnownProgram::deadline,
                        {"It waits for a request that never ends, and has no deadline inside the "
                         "grace period.",
                         "Give the drain a deadline a few seconds below the grace period."});
  const auto is_late_success = [&](const JudgedWork& work) {
    return work.ending == Outcome::completed && !work.by_replacement &&
           work.ended > clues.killed - clues.exit.after / 2;
  };
  if (std::ranges::any_of(all, is_late_success))
    return Cause{"It was draining, but had more work than fits in the grace period.",
                 "Raise the grace period, or limit the work that it takes on. If -c is more than production "
                 "sees, lower that."};
  const JudgedWork* usual = clues.undisturbed();
  const auto needs_longer = [&](const JudgedWork& work) {
    const bool held = work.hold != HoldKind::none && work.released.value_or(Time::max()) >= clues.killed;
    return is_open(work) && (held || (usual && work.sent + (usual->ended - usual->sent) >= clues.killed));
  };
  if (std::ranges::none_of(all, needs_longer))
    return with_candidates(clues, "Work that should have ended by then was still open at the kill.");
  return Cause{
      fmt::format("It was waiting for work that takes longer than the {} between the signal and SIGKILL.",
                  show(clues.killed - clues.signalled)),
      "Make the grace period longer than the longest request or job, or split that work into "
      "shorter parts."};
}

std::optional<Cause> late_with_no_work(const Clues& clues) {
  if (!is_late(clues) || !clues.quiet || is_held_open(clues)) return std::nullopt;
  const auto idle = clues.idle_exit();
  if (idle && about_equal(*idle, clues.exit.after))
    return Cause{
        fmt::format("It takes {} to exit even with no work and no open connection: a fixed delay, or slow "
                    "clean-up.",
                    show(*idle)),
        "Find the gap in its log. Exit as soon as the last work has ended, and remove fixed sleeps."};
  if (idle) return std::nullopt;
  const auto children = clues.surviving_children();
  const std::string child =
      children.empty() ? "" : ", it waits for a child such as `" + short_command(*children.back()) + "`";
  return Cause{fmt::format("It does not exit even with no work and no open connection. The reason is not "
                           "established. Candidates: A thread, a timer or a pool keeps it alive{}{}, or its "
                           "clean-up blocks.",
                           child, clues.closed < clues.killed ? "" : ", it never acts on the signal"),
               "On the signal, stop all background work and any child processes. Give each step of the "
               "clean-up a timeout."};
}

std::optional<Cause> closed_listener_is_fatal(const Clues& clues) {
  const auto is_that_error = [&](const LogLine& line) {
    return line.at > clues.signalled && line.text.find("http: Server closed") != std::string::npos;
  };
  const bool exits_for_it = clues.exit.code.value_or(0) != 0 && clues.exit.after < at_once;
  if (!(clues.id == crashed || clues.is_cut_work()) || !exits_for_it ||
      std::ranges::none_of(clues.drill_index.log, is_that_error))
    return std::nullopt;
  return Cause{
      "It treats `http.ErrServerClosed` as fatal. `ListenAndServe` returns that error as soon as "
      "`Shutdown` begins.",
      std::string(advice(crashed, Runtime::go).fix), Runtime::go};
}

std::optional<Cause> children_left(const Clues& clues) {
  if (!clues.drill_index.event(EventKind::swept) || !(clues.id == orphans || clues.is_cut_work()))
    return std::nullopt;
  const Time swept = clues.drill_index.time_of(EventKind::swept).value_or(0s);
  if (clues.id != orphans && !clues.all_lost([&](const JudgedWork& work) { return work.ended >= swept; }))
    return std::nullopt;
  return fixed_like(clues, orphans, "The main process exited without waiting for its children to stop.");
}

}  // namespace

std::span<const CauseRule> exit_rules() {
  static constexpr CauseRule rules[] = {
      socket_file,       cut_by_the_kill,          suspended,         endless_stream,
      connection_in_use, unused_connection,        goes_on_accepting, work_outlasts_grace,
      late_with_no_work, closed_listener_is_fatal, children_left};
  return rules;
}

}  // namespace stopdrill
