#include "judge/causes.hpp"

#include <fmt/format.h>

#include "judge/catalogue.hpp"
#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

struct Cause {
  std::string cause;
  std::string fix;
};

std::string exec_form(const Process& server) {
  return fmt::format(
      "Use the exec form, so that the server itself gets the signal: CMD [\"{}\", ...]. In an entrypoint "
      "script, end with: exec \"$@\"",
      server.command.substr(0, server.command.find(' ')));
}

std::optional<Cause> in_container(const Scenario& scenario, const History& witness, FindingId id,
                                  const Exit& exit) {
  const auto& tree = witness.tree;
  const std::string signal = "SIG" + name_of(witness.signal);
  if (exit.out_of_memory)
    return Cause{"The kernel killed a process of the container for lack of memory.",
                 "Raise the container's memory limit, or hold less in memory while draining."};
  if (tree.empty()) return std::nullopt;
  const Process& server = *server_in(tree);
  const bool deaf =
      id == FindingId::killed &&
      witness.time_of(EventKind::listener_closed).value_or(Time::max()) >= witness.time_of(EventKind::killed);
  const bool under_init = tree[0].runtime == Runtime::init && tree.size() > 1;
  const Process& first = tree[under_init ? 1 : 0];

  if (&first != &server && deaf)
    return Cause{fmt::format("PID {} is {} (`{}`), which does not pass {} on to {}.", first.pid,
                             first.runtime == Runtime::npm ? "npm" : "a shell", short_name(first), signal,
                             short_name(server)),
                 exec_form(server)};
  if (&first != &server && !exit.killed && exit.code != 0 &&
      platform_named(scenario.platform).signal_reach == Reach::main)
    return Cause{
        fmt::format("{} reached `{}`, not the server. It ended at once, and the container with it: exit {} "
                    "looks clean, but {} got SIGKILL.",
                    signal, short_name(first), exit.code.value_or(0), short_name(server)),
        exec_form(server)};
  if (scenario.signals.empty() && scenario.schedule.empty() &&
      platform_named(scenario.platform).image_signal && witness.signal != Signal::term &&
      (deaf || exit.code == 128 + static_cast<int>(witness.signal) || id == FindingId::crashed))
    return Cause{fmt::format("The image's STOPSIGNAL is {}, and the server does not drain on that.", signal),
                 "Name the signal that it handles, usually: STOPSIGNAL SIGTERM"};
  // Node and Go install a handler of their own that raises the signal again, which PID 1 then ignores.
  if (deaf && !under_init && (!server.handles_signal || server.runtime == Runtime::node))
    return Cause{
        fmt::format(
            "{} is PID 1 and has no handler for {}. The kernel does not deliver such a signal to PID 1.",
            short_name(server), signal),
        fmt::format("Handle {} and drain. An init (ENTRYPOINT [\"tini\", \"--\"]) only makes it die at once, "
                    "dropping its requests.",
                    signal)};
  return std::nullopt;
}

std::optional<Cause> from_evidence(const Scenario& scenario, const History& witness, FindingId id) {
  if (!witness.exit || entry(id).severity == Severity::warning || id == FindingId::cleanup_failed)
    return std::nullopt;
  const Exit& exit = *witness.exit;
  if (witness.signal == Signal::kill && id != FindingId::job_lost)
    return Cause{"SIGKILL cannot be handled, so no program can drain on it.",
                 "Stop it with SIGTERM, and keep SIGKILL for the end of the grace period."};
  if (witness.container)
    if (auto cause = in_container(scenario, witness, id, exit)) return cause;
  if (exit.killed && id != FindingId::killed && id != FindingId::job_lost)
    return Cause{"The SIGKILL at the end of the grace period cut this work.", "Mend `killed` first."};

  const Time killed = witness.time_of(EventKind::killed).value_or(Time::max());
  const auto closed = witness.time_of(EventKind::listener_closed).value_or(Time::max());
  const auto is_late_success = [&](const Work& work) {
    return work.wire == Outcome::completed && !work.by_replacement && work.ended > killed - exit.after / 2;
  };
  if (id == FindingId::killed && closed < killed && std::ranges::any_of(witness.requests, is_late_success) &&
      std::ranges::any_of(witness.requests, &Work::lost))
    return Cause{"It was draining, but had more work than fits in the grace period.",
                 "Raise the grace period, or bound the work that it takes on. If -c is more than production "
                 "sees, lower that."};
  const auto is_early_503 = [&](const Work& work) {
    return work.lost && work.status == 503 && work.ended < closed;
  };
  if (id == FindingId::refused_while_routed && std::ranges::any_of(witness.requests, is_early_503))
    return Cause{"It answers 503 as soon as the signal comes, while the platform is still sending requests.",
                 "Fail only the readiness route, and serve the rest through the lag. If --path is the "
                 "readiness route, give it as --ready, and choose another --path."};

  const auto is_lost_early = [&](const Work& work) {
    return work.lost && work.sent < witness.time_of(EventKind::signal);
  };
  if (id == FindingId::dropped && witness.name != Drill::frozen &&
      std::ranges::none_of(witness.requests, is_lost_early))
    return Cause{
        "It waits for a fixed time, or only for the requests that it had at the signal, and accepts more "
        "meanwhile.",
        ""};

  const Process* server = server_in(witness.tree);
  const bool cut = id == FindingId::dropped || id == FindingId::truncated || id == FindingId::unclean_close ||
                   id == FindingId::job_interrupted;
  if (cut && server && server == witness.tree.data() && exit.signal == witness.signal && exit.after < 100ms &&
      !server->has_own_handler(witness.signal))
    return Cause{fmt::format("It died of SIG{} at once: it has no handler for it.", name_of(witness.signal)),
                 ""};
  return std::nullopt;
}

}  // namespace

void diagnose(const Scenario& scenario, const History& witness, Finding& finding) {
  const Process* culprit = server_in(witness.tree);
  if (culprit && finding.id == FindingId::orphans) culprit = &witness.tree.front();
  const Advice& usual = advice(finding.id, culprit ? culprit->runtime : Runtime::unknown);
  const auto seen = from_evidence(scenario, witness, finding.id);
  finding.runtime = seen && !seen->fix.empty() ? Runtime::unknown : usual.runtime;
  finding.cause = seen ? seen->cause : std::string(usual.cause);
  finding.fix = seen && !seen->fix.empty() ? seen->fix : std::string(usual.fix);
}

}  // namespace stopdrill
