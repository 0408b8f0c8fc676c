// Causes that lie in which signal came, when, and to which process.
#include <fmt/format.h>

#include "history/runtime_name.hpp"
#include "judge/causes_rules.hpp"
#include "text/count.hpp"

namespace stopdrill {
namespace {

using enum FindingId;

bool is_about_requests(const Clues& clues) {
  return clues.is({dropped, truncated, wrong_response, unclean_close, backlog_reset, refused_while_routed});
}

std::optional<Cause> pre_stop_hook(const Clues& clues) {
  if (!clues.drill_index.event(EventKind::hook_began)) return std::nullopt;
  if (clues.id == killed && clues.killed - clues.signalled < at_once)
    return Cause{"The pre-stop hook used up the grace period, which it shares with the drain.",
                 "Make the grace period longer than the hook and the drain together."};
  if (clues.closed >= clues.signalled) return std::nullopt;
  if (clues.id == refused_while_routed)
    return Cause{"The pre-stop hook closed the listener while the platform was still sending requests.",
                 "In the hook, sleep for longer than the routing lag before you begin the drain."};
  if (clues.is_cut_work() && clues.cut_at_once())
    return Cause{
        fmt::format("The pre-stop hook began the drain, but returned before it had ended. {} then cut "
                    "the remaining work.",
                    clues.signal),
        "Make the hook wait until the drain has ended."};
  return std::nullopt;
}

std::optional<Cause> no_signal_yet(const Clues& clues) {
  const auto is_before = [&](const JudgedWork& work) { return work.ended < clues.signalled; };
  if (!is_about_requests(clues) || (clues.signalled != Time::max() && !clues.all_lost(is_before)))
    return std::nullopt;
  const PreStop& hook = clues.scenario.pre_stop;
  const bool hook_acts = clues.drill_index.event(EventKind::hook_began) && hook.sleep == 0s;
  return Cause{fmt::format("No signal had been sent when these requests were lost, so its signal handling is "
                           "not the cause. The cause is not established. Candidates: {}worker is replaced "
                           "after a number of requests, a worker crashes, or it is overloaded.",
                           hook_acts ? "The pre-stop hook disturbs it, a " : "A "),
               "Read its log at the time of the loss. A worker that is replaced must finish its requests, "
               "and leave the listener open for the next one."};
}

std::optional<Cause> reload(const Clues& clues) {
  if (clues.drill_index.name != DrillName::reload) return std::nullopt;
  const KnownProgram* program = known_program(clues.runtime);
  const auto cause = [&](const std::string& text, const char* fix) {
    return program && !program->reload.empty() ? Cause{text, std::string(program->reload), clues.runtime}
                                               : Cause{text, fix};
  };
  if (clues.drill_index.exit)
    return cause(clues.signal + " stops it instead of reloading it.",
                 "Give its reload signal with --signal. To reload, a server must keep its listener open, or "
                 "hand it to its successor.");
  if (clues.is({refused_while_routed, backlog_reset}) && clues.closed != Time::max())
    return cause("During the reload it closed its listener, and for a moment nothing listened.",
                 "Keep the same listening socket open through the reload, and hand it to the new workers.");
  if (clues.is_cut_work() && clues.cut_after())
    return cause("It kept running, but the reload cut requests that it had already begun.",
                 "In a reload, let the old workers finish their requests before they exit.");
  if (!is_about_requests(clues)) return std::nullopt;
  return cause(
      "It kept running, but lost requests that came during the reload. The reason is not established. "
      "Candidates: Old workers accept requests and then exit, each worker has a listener of its own "
      "(SO_REUSEPORT) whose backlog is reset, or new workers serve before they are ready.",
      "Share one listening socket between old and new workers. Let the new ones accept only when "
      "they are ready, and the old ones finish what they have accepted.");
}

std::optional<Cause> killed_from_outside(const Clues& clues) {
  if (clues.drill_index.signal == Signal::kill && clues.id != job_lost)
    return Cause{"SIGKILL cannot be handled, so no program can drain on it.",
                 "Stop it with SIGTERM, and keep SIGKILL for the end of the grace period."};
  if (clues.exit.out_of_memory)
    return Cause{"The kernel killed a process of the container for lack of memory.",
                 "Raise the container's memory limit, or hold less in memory while draining."};
  return std::nullopt;
}

/// The shell or npm that got the signal in place of the server; null if there is none.
const Process* wrapper_of(const Clues& clues) {
  const auto& tree = clues.drill_index.tree;
  if (tree.empty() || platform_named(clues.scenario.platform).signal_reach == Reach::tree) return nullptr;
  const Process& first = tree[tree[0].runtime == Runtime::init && tree.size() > 1 ? 1 : 0];
  return &first == clues.server || !first.is_wrapper() ? nullptr : &first;
}

std::optional<Cause> wrapper(const Clues& clues) {
  const Process* first = wrapper_of(clues);
  if (!first) return std::nullopt;
  const std::string wrapper = short_command(*first), server = short_command(*clues.server);
  const auto cause = [&](const std::string& text) {
    if (!clues.drill_index.container)
      return Cause{text, std::string(advice(orphans, first->runtime).fix), first->runtime};
    const std::string& command = clues.server->command;
    return Cause{text,
                 fmt::format("Use the exec form, so that the server itself gets the signal: CMD [\"{}\", "
                             "...]. In an entrypoint script, end with: exec \"$@\"",
                             command.substr(0, command.find(' ')))};
  };
  if (clues.kept_listening())
    return cause(fmt::format("PID {} is {} (`{}`), which does not pass {} on to `{}`.", first->pid,
                             first->runtime == Runtime::npm ? "npm" : "a shell", wrapper, clues.signal,
                             server));
  if (clues.drill_index.event(EventKind::swept) && (clues.id == orphans || clues.is_cut_work()))
    return cause(fmt::format("{} went to `{}`, which exited without waiting for `{}` to stop.", clues.signal,
                             wrapper, server));
  const bool ended_container = clues.drill_index.container && !clues.exit.killed && clues.exit.code != 0;
  if (!ended_container || !clues.is_cut_work() || !clues.cut_at_once()) return std::nullopt;
  return cause(
      fmt::format("{} reached `{}`, not the server. That exited {}, which ended the container, so `{}` "
                  "got SIGKILL.{}",
                  clues.signal, wrapper, clues.exit.code.value_or(0), server,
                  clues.exit.code == 143 ? " The exit 143 looks clean, but is not." : ""));
}

/// Whether the same program had a handler in another drill, or later in this one.
bool sets_handler_later(const Clues& clues) {
  if (!clues.server || clues.server->handles_signal) return false;
  const auto handles = [&](const std::vector<Process>& processes) {
    const Process* server = server_in(processes);
    return server && !server->is_wrapper() && server->has_own_handler(clues.drill_index.signal);
  };
  return clues.any_drill([&](const JudgedDrill& drill) {
    return handles(drill.tree) || (drill.event(EventKind::killed) && handles(drill.survivors));
  });
}

bool is_pid_1(const Clues& clues) {
  return clues.drill_index.container && clues.server && clues.server == clues.drill_index.tree.data();
}

std::optional<Cause> before_the_handler(const Clues& clues) {
  const bool is_starting = clues.drill_index.name == DrillName::startup;
  const bool unheard = clues.id == killed && is_starting && clues.idle_exit();
  const bool died = (clues.is_cut_work() || clues.id == orphans) && clues.died_of_signal();
  const std::string fix = "Set the handler before any slow start-up work, and before it listens.";
  if (unheard && is_pid_1(clues))
    return Cause{fmt::format("It had not yet set its handler, and the kernel then withholds {} from PID 1.",
                             clues.signal),
                 fix + " Or run it under an init (--init)."};
  if ((unheard || died) && sets_handler_later(clues))
    return Cause{fmt::format("{} came before it had set its handler. It has one later.", clues.signal), fix};
  if (!unheard &&
      !(is_starting && clues.is({crashed, orphans}) && clues.quiet && clues.quiet->mark == Mark::ok))
    return std::nullopt;
  return Cause{fmt::format("{} came while it was still starting, before its handlers were ready for that. "
                           "Once it has started, it stops normally.",
                           clues.signal),
               fix + " Remember a signal that comes early, and act on it when the start-up ends."};
}

std::optional<Cause> fast_stop_signal(const Clues& clues) {
  const KnownProgram* program = known_program(clues.runtime);
  if (!program || !std::ranges::count(program->fast_signals, clues.drill_index.signal)) return std::nullopt;
  // A job's end is seen only at the exit, and an option may have changed what the signal does.
  const bool cut =
      clues.is_cut_work() && (clues.id == job_interrupted ? !clues.exit.killed : clues.cut_at_once());
  if (!cut && !(clues.kept_listening() && program->restarts_on == clues.drill_index.signal))
    return std::nullopt;
  return Cause{
      fmt::format(
          "{} does not drain on {}. It {} at once.", runtime_name(clues.runtime), clues.signal,
          clues.exit.killed && program->restarts_on ? "kills and restarts its workers" : "cuts its work"),
      std::string(program->graceful_stop), clues.runtime};
}

std::optional<Cause> wrong_stop_signal(const Clues& clues) {
  const Scenario& scenario = clues.scenario;
  const bool from_image = clues.drill_index.container && scenario.signals.empty() &&
                          scenario.schedule.empty() && platform_named(scenario.platform).image_signal &&
                          clues.drill_index.signal != Signal::term;
  const bool ended_by_it = clues.exit.code == 128 + static_cast<int>(clues.drill_index.signal);
  const bool unhandled =
      clues.kept_listening() || clues.id == crashed || (clues.is_cut_work() && ended_by_it);
  if (!from_image || !unhandled) return std::nullopt;
  return Cause{
      fmt::format("The image's STOPSIGNAL is {}, and the server does not drain on that.", clues.signal),
      "Name the signal that it handles, usually: STOPSIGNAL SIGTERM"};
}

/// Go and Node catch the signal with or without a handler. Only Go lets us see which.
bool surely_has_no_handler(const Process& server) {
  return !server.handles_signal || (server.runtime == Runtime::go && !server.calls_notify);
}

std::optional<Cause> no_handler_at_pid_1(const Clues& clues) {
  if (!is_pid_1(clues)) return std::nullopt;
  const Process& server = *clues.server;
  const std::string fix = fmt::format(
      "Handle {} and drain. An init (ENTRYPOINT [\"tini\", \"--\"]) only makes it die at once, dropping its "
      "requests.",
      clues.signal);
  if (clues.kept_listening() && !server.handles_signal)
    return Cause{
        fmt::format(
            "`{}` is PID 1 and has no handler for {}. The kernel does not deliver such a signal to PID 1.",
            short_command(server), clues.signal),
        fix};
  // With no handler, Node catches the signal once, and gives it up to raise it again. PID 1 survives that.
  const Process* at_kill = server_in(clues.drill_index.survivors);
  if (clues.kept_listening() && server.runtime == Runtime::node && at_kill && !at_kill->handles_signal)
    return Cause{fmt::format("`{}` is PID 1 and has no handler for {} that stops it. The kernel does not let "
                             "PID 1 die of that signal.",
                             short_command(server), clues.signal),
                 fix};
  if (server.runtime == Runtime::go && clues.exit.code == 2 && surely_has_no_handler(server))
    return Cause{
        fmt::format("It has no handler for {}. As PID 1 it cannot die of that, so Go exits 2.", clues.signal),
        fix};
  return std::nullopt;
}

std::optional<Cause> workers_not_told(const Clues& clues) {
  if (!clues.kept_listening()) return std::nullopt;
  auto workers = clues.surviving_children();
  std::erase_if(workers, [](const Process* child) { return !child->shares_listener; });
  const bool serves_on = clues.any_drill([](const JudgedDrill& drill) {
    const auto signalled = drill.time_of(EventKind::signal);
    return signalled && std::ranges::any_of(drill.requests, [&](const JudgedWork& work) {
             return work.ending == Outcome::completed && work.sent > *signalled + at_once;
           });
  });
  // With work in flight, a worker that did get the signal may still be draining.
  if (workers.empty() || clues.idle_exit() ||
      platform_named(clues.scenario.platform).signal_reach == Reach::tree)
    return std::nullopt;
  const std::string seen =
      fmt::format("Only the main process got {}. Its {} still held the listener at the kill", clues.signal,
                  count_of(workers.size(), "worker"));
  return Cause{seen + (serves_on ? ", and went on serving new requests: the signal was never passed on."
                                 : ". The reason is not established. Candidates: The signal is never passed "
                                   "on to the workers, or they ignore it."),
               "In the main process, send the signal to every worker first, and then wait for them."};
}

std::optional<Cause> second_signal(const Clues& clues) {
  std::vector<const Event*> signals;
  for (const Event& event : clues.drill_index.events)
    if (event.kind == EventKind::signal) signals.push_back(&event);
  if (signals.size() < 2 || !clues.is_cut_work()) return std::nullopt;
  const Event& last = *signals.back();
  const bool follows = clues.all_lost(
      [&](const JudgedWork& work) { return work.ended >= last.at && work.ended - last.at < at_once; });
  const bool one_is_enough = clues.any_drill([](const JudgedDrill& drill) {
    return std::ranges::count(drill.events, EventKind::signal, &Event::kind) == 1 && first_cut_in(drill);
  });
  if (one_is_enough) return std::nullopt;
  // A job's end is seen only at the exit, which may come well after the cut.
  if (!follows && clues.id == job_interrupted && clues.signalled + clues.exit.after > last.at)
    return with_candidates(
        clues, fmt::format("A second signal, SIG{}, came before the job had finished.", last.detail));
  if (!follows) return std::nullopt;
  return Cause{
      fmt::format("It was draining until the second signal, SIG{}, which made it stop at once.", last.detail),
      "Send only one signal. If the handler is yours, keep it in place while draining, and let it ignore "
      "further signals."};
}

std::optional<Cause> signal_to_all(const Clues& clues) {
  if (platform_named(clues.scenario.platform).signal_reach != Reach::tree || !clues.is_cut_work() ||
      clues.exit.killed || clues.died_of_signal())
    return std::nullopt;
  const auto dies_of_it = [&](const Process& child) {
    const bool works = clues.scenario.is_worker() || (child.shares_listener && clues.cut_at_once());
    return &child != clues.server && !child.is_wrapper() && works && !child.handles_signal;
  };
  const auto child = std::ranges::find_if(clues.drill_index.tree, dies_of_it);
  if (child == clues.drill_index.tree.end()) return std::nullopt;
  return Cause{
      fmt::format("The platform sends {} to every process, and the child {} has no handler for it.",
                  clues.signal, short_name(*child)),
      "Signal only the main process (`KillMode=mixed` under systemd), or let the children ignore the "
      "signal and wait for their parent to stop them."};
}

/// What shows that a handler ran before the death, as the end of a sentence; empty if nothing does.
std::string sign_of_handler(const Clues& clues) {
  if (clues.server->has_own_handler(clues.drill_index.signal)) return "it catches that signal";
  // With requests in flight, a line may be about one of those.
  const JudgedDrill& drill = clues.quiet ? *clues.quiet : clues.drill_index;
  const Time signalled = drill.time_of(EventKind::signal).value_or(Time::max());
  const auto names_the_stop = [](const LogLine& line) {
    return std::ranges::any_of(std::array{"ignal", "SIG", "hut", "top", "erminat", "losing", "xiting"},
                               [&](const char* part) { return line.text.find(part) != std::string::npos; });
  };
  if (std::ranges::any_of(drill.log,
                          [&](const LogLine& line) { return line.at > signalled && names_the_stop(line); }))
    return "it logs its shutdown";
  if (!clues.any_drill([](const JudgedDrill& each) { return each.exit && each.exit->after < at_once; }))
    return "it does not die at once";
  return "";
}

std::optional<Cause> died_of_the_signal(const Clues& clues) {
  const bool cut = clues.is_cut_work() || clues.is({cleanup_failed, backlog_reset});
  if (!cut || !clues.died_of_signal() || clues.drill_index.event(EventKind::restart_failed))
    return std::nullopt;
  const Process& server = *clues.server;
  const std::string died = fmt::format("It died of {} after {}", clues.signal, show(clues.exit.after));
  const FindingId like = clues.id == backlog_reset ? dropped : clues.id;
  if (surely_has_no_handler(server)) return fixed_like(clues, like, died + ": it has no handler for it.");
  // A server that drains and then raises the signal again has lost its work in some other way.
  const bool waits =
      clues.idle_exit() && !about_equal(*clues.idle_exit(), clues.exit.after) && clues.exit.after >= at_once;
  if (!clues.is_cut_work() || waits) return std::nullopt;
  if (const std::string sign = sign_of_handler(clues); !sign.empty())
    return Cause{
        fmt::format("{}, but it does have a handler: {}. The handler raises the signal again without "
                    "waiting for the work in flight.",
                    died, sign),
        "In the handler, wait for the work in flight before raising the signal again. A library may "
        "have set that handler."};
  if (server.runtime == Runtime::go)
    return Cause{
        fmt::format("{}, though it calls `signal.Notify`. The reason is not established. Candidates: {} "
                    "is not among the signals that it asks for, or its handler raises the signal "
                    "again without waiting.",
                    died, clues.signal)};
  return Cause{died +
               ". The reason is not established, because its runtime always catches that signal. "
               "Candidates: It has no handler, or its handler raises the signal again without waiting."};
}

}  // namespace

std::span<const CauseRule> signal_rules() {
  static constexpr CauseRule rules[] = {pre_stop_hook,
                                        no_signal_yet,
                                        killed_from_outside,
                                        reload,
                                        wrapper,
                                        before_the_handler,
                                        fast_stop_signal,
                                        wrong_stop_signal,
                                        no_handler_at_pid_1,
                                        workers_not_told,
                                        second_signal,
                                        signal_to_all,
                                        died_of_the_signal};
  return rules;
}

}  // namespace stopdrill
