#include "report/rerun.hpp"
#include "report/selection.hpp"

namespace stopdrill {
namespace {

/// A shell cannot aim a signal at the middle of a quicker request.
constexpr Duration least_latency = 100ms;
/// Enough for curl to start and the handler to begin.
constexpr Duration head_start = 300ms;

bool needs_only_curl(const Scenario& scenario) {
  return scenario.target.image.empty() && scenario.services.empty() && scenario.dependencies.empty() &&
         !scenario.is_worker() && scenario.schedule.empty() && !scenario.tls &&
         scenario.protocol == Protocol::http && !scenario.pre_stop.acts() &&
         platform_named(scenario.platform).signal_reach == Reach::main;
}

/// How long the route takes when nothing holds it.
Duration latency_of(const Result& result) {
  std::optional<Duration> least;
  for (const JudgedDrill& drill : result.drills)
    for (const JudgedWork& work : drill.requests)
      if (work.outcome == Outcome::completed && !work.is_held())
        least = std::min(least.value_or(Duration::max()), work.ended - work.sent);
  return least.value_or(0s);
}

std::optional<CurlPlan> plan_to_lose(const JudgedDrill& drill, const JudgedWork& work, Duration latency) {
  const Time signal = drill.time_of(EventKind::signal).value_or(0s);
  const Duration cut = work.ended - signal;
  if (work.withheld() == Withheld::body && work.sent <= signal)
    return {{&drill, &work, -head_start, head_start + cut + 200ms}};
  if (work.is_held() || latency < least_latency || !work.read) return {};
  if (work.sent > signal) return {{&drill, &work, std::max(cut - latency / 2, 0us)}};
  return {{&drill, &work, -std::clamp((latency - cut) / 2, least_latency / 2, head_start)}};
}

}  // namespace

std::optional<CurlPlan> curl_plan_for(const Result& result) {
  const auto found = [&](FindingId id) { return std::ranges::count(result.findings, id, &Finding::id) > 0; };
  // A script could not clean up processes that outlive the one it started.
  const auto outlived = [](const JudgedDrill& drill) { return drill.survivors.size() > 1; };
  if (!needs_only_curl(result.scenario) || found(FindingId::orphans) ||
      std::ranges::any_of(result.drills, outlived))
    return {};

  const bool ends_badly = found(FindingId::killed) || found(FindingId::crashed);
  const bool loses = ends_badly || found(FindingId::dropped) || found(FindingId::truncated) ||
                     found(FindingId::wrong_response);
  const Duration latency = latency_of(result);
  std::optional<CurlPlan> idle;
  for (const DrillRow& row : drill_rows(result)) {
    const JudgedDrill& drill = *row.drill;
    if (drill.mark != Mark::fail || !loses) continue;
    if (drill.name == DrillName::quiet && ends_badly && !idle) idle = {&drill};
    // A shell does not time the grace period exactly enough to aim a request at its end.
    if (idle && found(FindingId::killed)) break;
    // The other drills need more than one curl: a second connection, a second signal, a paused process.
    if (drill.name != DrillName::handler && drill.name != DrillName::upload) continue;
    for (const JudgedWork& work : drill.requests)
      if (const auto plan = work.lost ? plan_to_lose(drill, work, latency) : std::nullopt) return plan;
  }
  return idle;
}

}  // namespace stopdrill
