#include "judge/causes.hpp"

#include <fmt/format.h>

#include "judge/catalogue.hpp"
#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

struct Cause {
  std::string cause;
  std::string fix;  ///< Empty for the runtime's usual one.
};

/// A finding's witness, which has exited.
struct Clues {
  const Scenario& scenario;
  const JudgedDrill& witness;
  FindingId id;
  const Exit& exit;
  const Process* server = server_in(witness.tree);
  std::string signal = "SIG" + name_of(witness.signal);
  Time signalled = witness.time_of(EventKind::signal).value_or(0s);
  Time killed = witness.time_of(EventKind::killed).value_or(Time::max());
  Time closed = witness.time_of(EventKind::listener_closed).value_or(Time::max());

  bool is_deaf() const { return id == FindingId::killed && closed >= killed; }
  bool is_pid_1() const { return witness.container && server == witness.tree.data() && server; }
  bool any_request(auto test) const { return std::ranges::any_of(witness.requests, test); }
};

using Guess = std::optional<Cause>;

Guess beyond_the_program(const Clues& clues) {
  if (clues.witness.signal == Signal::kill && clues.id != FindingId::job_lost)
    return Cause{"SIGKILL cannot be handled, so no program can drain on it.",
                 "Stop it with SIGTERM, and keep SIGKILL for the end of the grace period."};
  if (clues.exit.out_of_memory)
    return Cause{"The kernel killed a process of the container for lack of memory.",
                 "Raise the container's memory limit, or hold less in memory while draining."};
  if (clues.id == FindingId::killed && clues.witness.event(EventKind::hook_began) &&
      clues.killed - clues.signalled < 100ms)
    return Cause{"The pre-stop hook used up the grace period, which it shares with the drain.",
                 "Make the grace period longer than the hook and the drain together."};
  return std::nullopt;
}

Guess wrapper_in_container(const Clues& clues) {
  const auto& tree = clues.witness.tree;
  if (!clues.witness.container || tree.empty()) return std::nullopt;
  const Process& first = tree[tree[0].runtime == Runtime::init && tree.size() > 1 ? 1 : 0];
  if (&first == clues.server) return std::nullopt;
  const std::string& command = clues.server->command;
  const std::string fix = fmt::format(
      "Use the exec form, so that the server itself gets the signal: CMD [\"{}\", ...]. In an entrypoint "
      "script, end with: exec \"$@\"",
      command.substr(0, command.find(' ')));
  if (clues.is_deaf())
    return Cause{fmt::format("PID {} is {} (`{}`), which does not pass {} on to {}.", first.pid,
                             first.runtime == Runtime::npm ? "npm" : "a shell", short_name(first),
                             clues.signal, short_name(*clues.server)),
                 fix};
  if (clues.exit.killed || clues.exit.code == 0 ||
      platform_named(clues.scenario.platform).signal_reach == Reach::tree)
    return std::nullopt;
  return Cause{
      fmt::format(
          "{} reached `{}`, not the server. That exited {}, which ended the container, so {} got SIGKILL.",
          clues.signal, short_name(first), clues.exit.code.value_or(0), short_name(*clues.server)) +
          (clues.exit.code == 143 ? " The exit 143 looks clean, but is not." : ""),
      fix};
}

Guess wrong_stop_signal(const Clues& clues) {
  const Scenario& scenario = clues.scenario;
  const bool from_image = clues.witness.container && scenario.signals.empty() && scenario.schedule.empty() &&
                          platform_named(scenario.platform).image_signal &&
                          clues.witness.signal != Signal::term;
  const bool unhandled = clues.is_deaf() || clues.id == FindingId::crashed ||
                         clues.exit.code == 128 + static_cast<int>(clues.witness.signal);
  if (!from_image || !unhandled) return std::nullopt;
  return Cause{
      fmt::format("The image's STOPSIGNAL is {}, and the server does not drain on that.", clues.signal),
      "Name the signal that it handles, usually: STOPSIGNAL SIGTERM"};
}

Guess no_handler_at_pid_1(const Clues& clues) {
  if (!clues.is_pid_1()) return std::nullopt;
  const Process& server = *clues.server;
  if (clues.is_deaf() && clues.witness.name == Drill::startup)
    return Cause{
        fmt::format("It had not yet installed its handler, and the kernel then withholds {} from PID 1.",
                    clues.signal),
        "Install the handler before any slow start-up work, or run it under an init (--init)."};
  const std::string fix = fmt::format(
      "Handle {} and drain. An init (ENTRYPOINT [\"tini\", \"--\"]) only makes it die at once, dropping its "
      "requests.",
      clues.signal);
  // Node and Go catch the signal only to raise it again. PID 1 survives that: Node goes on, and Go exits 2.
  if (clues.is_deaf() && (!server.handles_signal || server.runtime == Runtime::node))
    return Cause{
        fmt::format(
            "{} is PID 1 and has no handler for {}. The kernel does not deliver such a signal to PID 1.",
            short_name(server), clues.signal),
        fix};
  const bool spoke =
      std::ranges::any_of(clues.witness.log, [&](const LogLine& line) { return line.at > clues.signalled; });
  if (server.runtime == Runtime::go && clues.exit.code == 2 && !spoke)
    return Cause{
        fmt::format("It has no handler for {}. As PID 1 it cannot die of that, so Go exits 2.", clues.signal),
        fix};
  return std::nullopt;
}

Guess grace_too_short(const Clues& clues) {
  if (!clues.exit.killed || clues.id == FindingId::job_lost) return std::nullopt;
  const auto is_lost_sooner = [&](const JudgedWork& work) {
    return work.lost && work.read && work.ended < clues.killed;
  };
  if (clues.any_request(is_lost_sooner)) return std::nullopt;
  if (clues.id != FindingId::killed)
    return Cause{"The SIGKILL at the end of the grace period cut this work.", "Mend `killed` first."};
  const auto is_late_success = [&](const JudgedWork& work) {
    return work.wire == Outcome::completed && !work.by_replacement &&
           work.ended > clues.killed - clues.exit.after / 2;
  };
  if (clues.is_deaf() || !clues.any_request(is_late_success) || !clues.any_request(&JudgedWork::lost))
    return std::nullopt;
  return Cause{"It was draining, but had more work than fits in the grace period.",
               "Raise the grace period, or bound the work that it takes on. If -c is more than production "
               "sees, lower that."};
}

Guess stops_too_soon(const Clues& clues) {
  if (clues.witness.name == Drill::reload)
    return Cause{fmt::format("{} stops it instead of reloading it.", clues.signal),
                 "Give its reload signal with --signal. To reload, a server must keep its listener open, or "
                 "hand it to its successor."};
  const auto is_early_503 = [&](const JudgedWork& work) {
    return work.lost && work.status == 503 && work.ended < clues.closed;
  };
  if (clues.id != FindingId::refused_while_routed || !clues.any_request(is_early_503)) return std::nullopt;
  return Cause{"It answers 503 as soon as the signal comes, while the platform is still sending requests.",
               "Fail only the readiness route, and serve the rest through the lag. If --path is the "
               "readiness route, give it as --ready, and choose another --path."};
}

Guess does_not_wait(const Clues& clues) {
  using enum FindingId;
  const FindingId id = clues.id;
  const auto is_lost_early = [&](const JudgedWork& work) { return work.lost && work.sent < clues.signalled; };
  if (id == dropped && clues.witness.name != Drill::frozen && !clues.any_request(is_lost_early))
    return Cause{
        "It waits for a fixed time, or only for the requests that it had at the signal, and accepts more "
        "meanwhile."};

  const bool cut = id == dropped || id == truncated || id == unclean_close || id == job_interrupted;
  if (!cut || !clues.server || clues.server != clues.witness.tree.data() ||
      clues.exit.signal != clues.witness.signal || clues.exit.after >= 100ms ||
      clues.server->has_own_handler(clues.witness.signal))
    return std::nullopt;
  // A runtime's advice on jobs is about its usual frameworks, which all have a handler.
  return Cause{fmt::format("It died of {} at once: it has no handler for it.", clues.signal),
               id == job_interrupted ? std::string(advice(id, Runtime::unknown).fix) : ""};
}

Guess from_evidence(const Scenario& scenario, const JudgedDrill& witness, FindingId id) {
  if (!witness.exit || entry(id).severity == Severity::warning || id == FindingId::cleanup_failed)
    return std::nullopt;
  const Clues clues{scenario, witness, id, *witness.exit};
  for (const auto guess : {beyond_the_program, wrapper_in_container, wrong_stop_signal, no_handler_at_pid_1,
                           grace_too_short, stops_too_soon, does_not_wait})
    if (Guess cause = guess(clues)) return cause;
  return std::nullopt;
}

}  // namespace

void diagnose(const Result& result, Finding& finding) {
  const Scenario& scenario = result.scenario;
  const JudgedDrill& witness = result.drills.at(finding.witness);
  const Process* culprit = server_in(witness.tree);
  if (culprit && finding.id == FindingId::orphans) culprit = &witness.tree.front();
  const Advice& usual = advice(finding.id, culprit ? culprit->runtime : Runtime::unknown);
  const Cause seen = from_evidence(scenario, witness, finding.id).value_or(Cause{std::string(usual.cause)});
  finding.runtime = seen.fix.empty() ? usual.runtime : Runtime::unknown;
  finding.cause = seen.cause;
  finding.fix = seen.fix.empty() ? std::string(usual.fix) : seen.fix;
}

}  // namespace stopdrill
