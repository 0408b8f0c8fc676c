// Which signal came, when, and to which process. The texts are in advice/causes/signal.txt.
#include <array>

#include "judge/causes.hpp"

namespace stopdrill {
namespace {

using enum FindingId;
using threshold::at_once;

bool is_about_requests(const FindingFacts& facts) {
  return facts.is({dropped, truncated, wrong_response, unclean_close, backlog_reset, refused_while_routed});
}

Cause pre_stop_hook(const FindingFacts& facts) {
  if (!facts.drill.event(EventKind::hook_began)) return {};
  if (facts.id == killed && facts.killed - facts.signalled < at_once) return {"hook-used-grace"};
  if (facts.closed >= facts.signalled) return {};
  if (facts.id == refused_while_routed) return {"hook-closed-listener"};
  if (facts.is_cut_work() && facts.cut_at_once()) return {"hook-returned-early"};
  return {};
}

Cause no_signal_yet(const FindingFacts& facts) {
  const auto is_before = [&](const JudgedWork& work) { return work.ended < facts.signalled; };
  if (!is_about_requests(facts) || (facts.signalled != Time::max() && !facts.all_lost(is_before))) return {};
  const bool hook_acts = facts.drill.event(EventKind::hook_began) && facts.scenario.pre_stop.sleep == 0s;
  return {"no-signal-yet", hook_acts ? "or-the-hook" : ""};
}

Cause killed_from_outside(const FindingFacts& facts) {
  if (facts.drill.signal == Signal::kill && facts.id != job_lost) return {"sigkill-chosen"};
  if (facts.exit.out_of_memory) return {"out-of-memory"};
  return {};
}

Cause reload(const FindingFacts& facts) {
  if (!facts.drill.traits.reloads) return {};
  if (facts.drill.exit) return {"reload-stopped-it"};
  if (facts.is({refused_while_routed, backlog_reset}) && facts.closed != Time::max())
    return {"reload-closed-listener"};
  if (facts.is_cut_work() && facts.cut) return {"reload-cut-requests"};
  if (is_about_requests(facts)) return {"reload-lost-requests"};
  return {};
}

Cause wrapper_got_signal(const FindingFacts& facts) {
  const Process* wrapper = facts.wrapper();
  if (!wrapper) return {};
  const bool is_npm = wrapper->runtime == Runtime::npm;
  const char* fix = is_npm ? "remove-npm" : "remove-shell";
  if (facts.drill.container) fix = "use-exec-form";

  if (facts.kept_listening()) return {is_npm ? "npm-kept-signal" : "shell-kept-signal", fix};
  if (facts.drill.event(EventKind::swept) && (facts.id == orphans || facts.is_cut_work()))
    return {"wrapper-left-server", fix};
  const bool ended_container = facts.drill.container && !facts.exit.killed && facts.exit.code != 0;
  if (!ended_container || !facts.is_cut_work() || !facts.cut_at_once()) return {};
  return {"wrapper-ended-container", facts.exit.code == 143 ? "exit-143-misleads" : "", fix};
}

/// Whether the same program had a handler in another drill, or later in this one.
bool sets_handler_later(const FindingFacts& facts) {
  if (!facts.server || facts.server->handles_signal) return false;
  const auto handles = [&](const std::vector<Process>& processes) {
    const Process* server = server_in(processes);
    return server && !server->is_wrapper() && server->has_own_handler(facts.drill.signal);
  };
  return facts.any_drill([&](const JudgedDrill& drill) {
    return handles(drill.tree) || (drill.event(EventKind::killed) && handles(drill.survivors));
  });
}

bool is_pid_1(const FindingFacts& facts) {
  return facts.drill.container && facts.server && facts.server == facts.drill.tree.data();
}

Cause before_the_handler(const FindingFacts& facts) {
  const bool is_starting = facts.drill.traits.during_start;
  const bool missed_signal = facts.id == killed && is_starting && facts.idle_exit;
  const bool died = (facts.is_cut_work() || facts.id == orphans) && facts.died_of_signal();
  const bool stops_when_started = facts.quiet && facts.quiet->mark == Mark::ok;
  if (missed_signal && is_pid_1(facts)) return {"early-signal-to-pid-1"};
  if ((missed_signal || died) && sets_handler_later(facts)) return {"signal-before-handler"};
  if (missed_signal || (is_starting && facts.is({crashed, orphans}) && stops_when_started))
    return {"signal-during-start"};
  return {};
}

Cause fast_stop_signal(const FindingFacts& facts) {
  const KnownProgram* program = facts.program;
  if (!program || !std::ranges::count(program->fast_signals, facts.drill.signal)) return {};
  // An option may have changed what the signal does, so the drill must show it. We see the end of an
  // interrupted job only at the exit.
  const bool cut =
      facts.is_cut_work() && (facts.id == job_interrupted ? !facts.exit.killed : facts.cut_at_once());
  if (!cut && !(facts.kept_listening() && program->restarts_on == facts.drill.signal)) return {};
  return {facts.exit.killed && program->restarts_on ? "restart-signal" : "fast-stop-signal"};
}

Cause wrong_stop_signal(const FindingFacts& facts) {
  const Scenario& scenario = facts.scenario;
  const bool from_image = facts.drill.container && scenario.signals.empty() && scenario.schedule.empty() &&
                          platform_named(scenario.platform).image_signal &&
                          facts.drill.signal != Signal::term;
  const bool ended_by_it = facts.exit.code == 128 + static_cast<int>(facts.drill.signal);
  const bool unhandled =
      facts.kept_listening() || facts.id == crashed || (facts.is_cut_work() && ended_by_it);
  if (!from_image || !unhandled) return {};
  return {"wrong-stop-signal"};
}

/// Go and Node catch the signal even if the program has no handler. Only for Go can we see the difference.
bool certainly_has_no_handler(const Process& server) {
  return !server.handles_signal || (server.runtime == Runtime::go && !server.calls_notify);
}

Cause no_handler_at_pid_1(const FindingFacts& facts) {
  if (!is_pid_1(facts)) return {};
  const Process& server = *facts.server;
  if (facts.kept_listening() && !server.handles_signal) return {"pid-1-without-handler", "handle-as-pid-1"};
  // With no handler, Node catches the signal once, stops catching it, and raises it again. PID 1 survives
  // that.
  const Process* at_kill = server_in(facts.drill.survivors);
  if (facts.kept_listening() && server.runtime == Runtime::node && at_kill && !at_kill->handles_signal)
    return {"node-as-pid-1", "handle-as-pid-1"};
  if (server.runtime == Runtime::go && facts.exit.code == 2 && certainly_has_no_handler(server))
    return {"go-as-pid-1", "handle-as-pid-1"};
  return {};
}

Cause workers_not_told(const FindingFacts& facts) {
  // If it exits when idle, then its workers do get the signal, and here they were still draining.
  if (!facts.kept_listening() || facts.surviving_workers() == 0 || facts.idle_exit ||
      facts.signal_reaches_all)
    return {};
  const bool kept_serving = facts.any_drill([](const JudgedDrill& drill) {
    const auto signalled = drill.time_of(EventKind::signal);
    return signalled && std::ranges::any_of(drill.requests, [&](const JudgedWork& work) {
             return work.ending == Outcome::completed && work.sent > *signalled + at_once;
           });
  });
  return {"workers-kept-listener", kept_serving ? "workers-kept-serving" : "workers-maybe-not-told"};
}

Cause second_signal(const FindingFacts& facts) {
  const Event* last = facts.second_signal();
  const auto loses_with_one_signal = [](const JudgedDrill& drill) {
    return std::ranges::count(drill.events, EventKind::signal, &Event::kind) == 1 && first_cut_in(drill);
  };
  if (!last || !facts.is_cut_work() || facts.any_drill(loses_with_one_signal)) return {};
  const auto follows_it = [&](const JudgedWork& work) {
    const Delay loss(facts.drill, work.ended - facts.signalled);
    return work.ended >= last->at && facts.signalled + loss.certain - last->at < at_once;
  };
  if (facts.all_lost(follows_it)) return {"second-signal"};
  // We see the end of an interrupted job only at the exit, which may come much later.
  if (facts.id == job_interrupted && facts.signalled + facts.exit.after > last->at)
    return {"second-signal-in-job"};
  return {};
}

Cause child_got_signal(const FindingFacts& facts) {
  if (!facts.signal_reaches_all || !facts.is_cut_work() || facts.exit.killed || facts.died_of_signal() ||
      !facts.child_without_handler())
    return {};
  return {"child-got-signal"};
}

bool logs_its_shutdown(const FindingFacts& facts) {
  // `quiet` is the better evidence: with requests in flight, a line may be about one of them.
  const JudgedDrill& drill = facts.quiet ? *facts.quiet : facts.drill;
  const Time signalled = drill.time_of(EventKind::signal).value_or(Time::max());
  // The words lack their first letter, which may be a capital.
  static constexpr std::array words{"ignal", "SIG", "hut", "top", "erminat", "losing", "xiting"};
  return std::ranges::any_of(drill.log, [&](const LogLine& line) {
    return line.at > signalled && std::ranges::any_of(words, [&](const char* word) {
             return line.text.find(word) != line.text.npos;
           });
  });
}

Cause died_of_the_signal(const FindingFacts& facts) {
  const bool cut = facts.is_cut_work() || facts.is({cleanup_failed, backlog_reset});
  if (!cut || !facts.died_of_signal() || facts.drill.event(EventKind::restart_failed)) return {};
  const Process& server = *facts.server;
  if (certainly_has_no_handler(server))
    return {"no-handler", facts.id == backlog_reset ? "wait-for-requests" : ""};
  // A server that drains and then raises the signal again has lost its work in some other way.
  const bool drains =
      facts.idle_exit && !facts.idle_exit->matches(facts.exit_delay) && !facts.exit_delay.is_at_once();
  if (!facts.is_cut_work() || drains) return {};

  const auto exits_at_once = [](const JudgedDrill& drill) {
    return drill.exit && Delay(drill, drill.exit->after).is_at_once();
  };
  if (server.has_own_handler(facts.drill.signal)) return {"handler-catches", "raises-again"};
  if (logs_its_shutdown(facts)) return {"handler-logs", "raises-again"};
  if (!facts.any_drill(exits_at_once)) return {"handler-delays", "raises-again"};
  return {server.runtime == Runtime::go ? "go-calls-notify" : "handler-unknown"};
}

}  // namespace

std::vector<CauseRule> signal_rules() {
  return {pre_stop_hook,       no_signal_yet,      killed_from_outside, reload,
          wrapper_got_signal,  before_the_handler, fast_stop_signal,    wrong_stop_signal,
          no_handler_at_pid_1, workers_not_told,   second_signal,       child_got_signal,
          died_of_the_signal};
}

}  // namespace stopdrill
