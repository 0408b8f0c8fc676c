#include <fmt/format.h>

#include <map>

#include "history/thresholds.hpp"
#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

std::string model_of(const Scenario& scenario, const JudgedDrill& drill) {
  const Platform& platform = platform_named(scenario.platform);
  const PreStop& hook = scenario.pre_stop;
  std::string text = fmt::format("Modelled {}: ", platform.name);
  if (hook.sleep > 0s) text += fmt::format("a pre-stop wait of {}, ", show(hook.sleep));
  if (hook.acts()) text += "the pre-stop hook, ";
  text += fmt::format("SIG{} to {}, SIGKILL after {}", name_of(drill.signal),
                      platform.signal_reach == Reach::tree ? "every process"
                      : drill.container                    ? "PID 1"
                                                           : "the main process",
                      show(std::max(scenario.grace_period(), platform.least_grace)));
  if (const auto lag = scenario.routing_lag())
    text += *lag > 0s ? ", traffic for " + show(*lag) + " after the stop begins"
                      : ", traffic ended before the stop";
  if (platform.image_signal && !drill.container)
    text += ". A process is not PID 1: give --image to test that";
  return text + ".";
}

/// By default nginx tries the next server after a failed connect, and after any failure of an idempotent
/// request.
std::string retries_in(const Scenario& scenario, const JudgedDrill& rollout) {
  int failed = 0, hidden = 0, twice = 0;
  for (const Work& work : rollout.requests) {
    if (work.ending != Outcome::bad_gateway) continue;
    const std::string& method = scenario.request(work.request).method;
    const bool idempotent = method != "POST" && method != "PATCH" && method != "LOCK";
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
  const auto repeats_signal = [](const JudgedDrill& drill) { return drill.traits.repeats_signal; };
  std::map<std::size_t, std::size_t> times_sent;
  for (const JudgedDrill& history : result.drills) {
    for (const Work& work : history.requests)
      if (work.job.empty()) ++times_sent[work.request];
    if (history.exit && (scenario.platform != "process" || scenario.lag)) add(model_of(scenario, history));
    if (platform_named(scenario.platform).repeats_signal &&
        std::ranges::none_of(result.drills, repeats_signal))
      add("Not tested: this platform may send its signal twice. Give --drill all to test that.");
    if (history.traits.keeps_serving && !history.traits.reloads && history.setup_failure.empty())
      add(retries_in(scenario, history));
    if (const Event* hook = history.event(EventKind::hook_ended);
        hook && !hook->detail.empty() && history.time_of(EventKind::exited) > hook->at)
      add("The signal followed a failed pre-stop hook, which " + hook->detail);
    if (history.has_jobs() && history.event(EventKind::replaced))
      add("Jobs were followed until a new worker had emptied the queue. Not tested: redelivery after that.");
    if (!history.has_socket_evidence && !history.listener.empty())
      add("stopdrill could not see the target's sockets, as with a remote or rootless Docker engine or "
          "gVisor. So a request counted as in flight once it had been unanswered for " +
          show(threshold::settling_unseen) + ".");
  }
  if (scenario.is_safe()) return notes;
  for (const auto& [index, count] : times_sent)
    add(fmt::format("{} {} was sent {}.", scenario.request(index).method, scenario.request(index).path,
                    count_of(count, "time")));
  return notes;
}

}  // namespace stopdrill
