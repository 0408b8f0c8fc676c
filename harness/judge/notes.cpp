#include "judge/notes.hpp"

#include <fmt/format.h>

#include "history/thresholds.hpp"
#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

std::string model_of(const Scenario& scenario, Signal signal) {
  const Platform& platform = platform_named(scenario.platform);
  const PreStop& hook = scenario.pre_stop;
  const bool image = !scenario.target.image.empty();
  std::string text = fmt::format("Modelled {}: ", platform.name);
  if (hook.sleep > 0s) text += fmt::format("a pre-stop wait of {}, ", show(hook.sleep));
  if (!hook.command.empty() || !hook.get.empty()) text += "the pre-stop hook, ";
  text += fmt::format("SIG{} to {}, SIGKILL after {}", name_of(signal),
                      platform.signal_reach == Reach::tree ? "every process"
                      : image                              ? "PID 1"
                                                           : "the main process",
                      show(std::max(scenario.grace_period(), platform.least_grace)));
  if (const auto lag = scenario.routing_lag())
    text +=
        *lag > 0s ? ", traffic for " + show(*lag) + " after the stop begins" : ", traffic ended beforehand";
  return text +
         (platform.image_signal && !image ? ". A process is not PID 1: give --image to test that." : ".");
}

/// By default nginx tries the next server after a failed connect, and after any failure of an idempotent
/// request.
std::string retries_in(const Scenario& scenario, const JudgedDrill& rollout) {
  const bool idempotent = scenario.request().method != "POST" && scenario.request().method != "PATCH" &&
                          scenario.request().method != "LOCK";
  int failed = 0, hidden = 0, twice = 0;
  for (const Work& work : rollout.requests) {
    if (work.ending != Outcome::bad_gateway) continue;
    ++failed;
    hidden += work.unprocessed || idempotent;
    twice += !work.unprocessed && idempotent && work.read;
  }
  std::string text = fmt::format("In the rollout, {} of {} got a 502.", failed,
                                 count_of(rollout.requests.size(), "request"));
  if (failed > 0)
    text += fmt::format(
        " With both instances listed, nginx's default retries would have hidden {}, and run {} of those "
        "twice.",
        hidden, twice);
  return text;
}

}  // namespace

std::vector<std::string> notes_on(const Result& result) {
  const Scenario& scenario = result.scenario;
  std::vector<std::string> notes = scenario.notes;
  const auto add = [&](std::string note) {
    if (!std::ranges::count(notes, note)) notes.push_back(std::move(note));
  };
  std::size_t sent = 0;
  for (const JudgedDrill& history : result.drills) {
    sent += history.requests.size();
    if (history.exit && (scenario.platform != "process" || scenario.lag))
      add(model_of(scenario, history.signal));
    if (platform_named(scenario.platform).repeats_signal &&
        !std::ranges::count(result.drills, DrillName::twice, &JudgedDrill::name))
      add("This platform may repeat its signal, which was not tested: --drill all includes `twice`.");
    if (history.name == DrillName::rollout && history.setup_failure.empty())
      add(retries_in(scenario, history));
    if (const Event* hook = history.event(EventKind::hook_ended);
        hook && !hook->detail.empty() && history.time_of(EventKind::exited) > hook->at)
      add("The signal followed a failed pre-stop hook, which " + hook->detail);
    if (scenario.is_worker() && history.event(EventKind::replaced))
      add("Jobs were followed until the replacement had emptied the queue; later redelivery was not watched "
          "for.");
    if (!history.has_socket_evidence && !scenario.is_worker())
      add("The target's sockets were out of sight, as on a remote or rootless engine or under gVisor, so "
          "nothing "
          "showed when it read a request. Work counted as in flight once it had been unanswered for " +
          show(threshold::settling_unseen) + ".");
  }
  if (!scenario.is_safe() && !scenario.is_worker() && sent > 0)
    add(fmt::format("{} {} was sent {}.", scenario.request().method, scenario.request().path,
                    count_of(sent, "time")));
  return notes;
}

}  // namespace stopdrill
