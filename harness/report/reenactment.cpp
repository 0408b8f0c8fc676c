#include "report/reenactment.hpp"

#include "report/digest.hpp"

namespace stopdrill {
namespace {

/// A shell cannot aim a signal at the middle of a quicker request.
constexpr Duration least_latency = 100ms;
/// Enough for curl to start and the handler to begin.
constexpr Duration head_start = 300ms;

bool is_plain(const Scenario& scenario) {
  const PreStop& hook = scenario.pre_stop;
  return scenario.target.image.empty() && scenario.services.empty() && scenario.dependencies.empty() &&
         !scenario.is_worker() && scenario.schedule.empty() && !scenario.tls &&
         scenario.protocol == Protocol::http && hook.command.empty() && hook.get.empty() &&
         platform_named(scenario.platform).signal_reach == Reach::main;
}

/// How long the route takes, by the baseline.
Duration latency_of(const Result& result) {
  std::optional<Duration> least;
  for (const JudgedDrill& history : result.drills)
    for (const JudgedWork& work : history.requests)
      if (history.name == DrillName::quiet)
        least = std::min(least.value_or(Duration::max()), work.ended - work.sent);
  return least.value_or(0s);
}

std::optional<Reenactment> lose(const JudgedDrill& history, const JudgedWork& work, Duration latency) {
  const Time signal = history.time_of(EventKind::signal).value_or(0s);
  const Duration cut = work.ended - signal;
  if (work.hold == HoldKind::body && work.sent <= signal)
    return {{&history, &work, -head_start, head_start + cut + 200ms}};
  if (work.hold != HoldKind::none || latency < least_latency || !work.read) return {};
  if (work.sent > signal) return {{&history, &work, std::max(cut - latency / 2, 0us)}};
  return {{&history, &work, -std::clamp((latency - cut) / 2, least_latency / 2, head_start)}};
}

}  // namespace

std::optional<Reenactment> reenactment_of(const Result& result) {
  const auto found = [&](FindingId id) { return std::ranges::count(result.findings, id, &Finding::id) > 0; };
  // A script could not clean up processes that outlive the one it started.
  const auto outlived = [](const JudgedDrill& history) { return history.survivors.size() > 1; };
  if (!is_plain(result.scenario) || found(FindingId::orphans) || std::ranges::any_of(result.drills, outlived))
    return {};

  const bool ends_badly = found(FindingId::killed) || found(FindingId::crashed);
  const bool loses = ends_badly || found(FindingId::dropped) || found(FindingId::truncated) ||
                     found(FindingId::wrong_response);
  const Duration latency = latency_of(result);
  std::optional<Reenactment> idle;
  for (const DrillRow& row : drill_rows(result)) {
    const JudgedDrill& history = *row.worst;
    if (history.mark != Mark::fail || !loses) continue;
    if (history.name == DrillName::quiet && ends_badly && !idle) idle = {&history};
    // A shell keeps the grace period too roughly to aim a request at its end.
    if (idle && found(FindingId::killed)) break;
    if (history.name != DrillName::handler && history.name != DrillName::upload) continue;
    for (const JudgedWork& work : history.requests)
      if (const auto plan = work.lost ? lose(history, work, latency) : std::nullopt) return plan;
  }
  return idle;
}

}  // namespace stopdrill
