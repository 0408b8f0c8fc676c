#include <fmt/format.h>

#include "history/thresholds.hpp"
#include "judge/checks.hpp"
#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

std::string names_of(const std::vector<Process>& processes) {
  std::vector<std::string> names;
  names.reserve(processes.size());
  for (const Process& process : processes) names.push_back(short_name(process));
  return some_of(names);
}

void killed(const JudgedHistory& drill, const Exit& exit, Faults& faults) {
  if (!exit.killed || drill.overloaded) return;
  const History& history = drill.history;
  const auto open = static_cast<std::size_t>(std::ranges::count_if(history.requests, [&](const Work& work) {
    return work.read && work.ended >= drill.stop.killed && !work.by_replacement;
  }));
  Fault fault{FindingId::killed,
              fmt::format("It was still running {} after {}, so it got SIGKILL{}.",
                          show(drill.after_signal(EventKind::killed).value_or(exit.after)), drill.signal(),
                          exit.code ? fmt::format(" (exit {})", *exit.code) : "")};
  auto& evidence = fault.evidence;
  const bool kept_listening =
      !history.listener.empty() && history.has_socket_evidence && drill.stop.closed >= drill.stop.killed;
  if (std::ranges::any_of(history.survivors, &Process::stopped))
    evidence.emplace_back("It was stopped (state T), so it could not act on the signal.");
  else if (kept_listening)
    evidence.emplace_back("It never closed its listener.");

  const char* unit = history.has_jobs() ? "job" : drill.baseline.endless ? "endless stream" : "request";
  const char* connection =
      history.traits.leaves_open == OpenConnection::silent ? "silent connection" : "idle connection";
  if (open > 0)
    evidence.push_back(fmt::format("It still had {} unfinished.", count_of(open, unit)));
  else if (const auto count = static_cast<std::size_t>(history.open_connections); count > 0)
    evidence.push_back(fmt::format("No request was open, only {}.", count_of(count, connection)));
  else if (!kept_listening)
    evidence.emplace_back("None of stopdrill's work was open, so something else kept it running.");
  if (history.survivors.size() > 1) evidence.push_back("Still running: " + names_of(history.survivors) + ".");
  // A kill with nothing open is the clearest evidence: the work was not the cause.
  fault.weight = open == 0 && history.open_connections == 0;
  faults.push_back(std::move(fault));
}

bool is_normal(const History& history, const Exit& exit) {
  return exit.code == 0 || std::ranges::any_of(history.events, [&](const Event& event) {
           const auto sent = event.kind == EventKind::signal ? parse_signal(event.detail) : std::nullopt;
           return sent && (exit.signal == sent || exit.code == 128 + static_cast<int>(*sent));
         });
}

void crashed(const JudgedHistory& drill, const Exit& exit, Faults& faults) {
  if (exit.killed || (is_normal(drill.history, exit) && !exit.out_of_memory)) return;
  faults.push_back({FindingId::crashed,
                    fmt::format("{} after {} it {}{}.", show(exit.after), drill.signal(), describe(exit),
                                exit.out_of_memory ? ", out of memory" : ""),
                    {fmt::format("An exit is normal if its status is 0 or {}, or if {} ended it.",
                                 128 + static_cast<int>(drill.history.signal), drill.signal())},
                    drill.history.requests.size()});
  faults.back().may_be_clash = true;
}

void orphans(const JudgedHistory& drill, const Exit& exit, Faults& faults) {
  const History& history = drill.history;
  if (!history.event(EventKind::swept)) return;
  const std::size_t cut = drill.with(RequestClass::cut_with_orphans).size();
  Fault fault{FindingId::orphans,
              fmt::format("The main process {} after {}, and left {} running.", how_it_ended(exit),
                          show(exit.after), names_of(history.survivors)),
              {fmt::format("Only {} got {}.", history.tree.empty() ? "it" : short_name(history.tree[0]),
                           drill.signal())},
              cut};
  if (cut > 0)
    fault.evidence.push_back(
        fmt::format("stopdrill killed those processes, as a container's end does. That cut {}.",
                    count_of(cut, "request")));
  faults.push_back(std::move(fault));
}

/// Roughly how long it was runnable after a moment.
Duration time_awake(const History& history, Time from) {
  Duration sum{};
  for (const Time look : history.awake) {
    const auto next_sleep = std::ranges::lower_bound(history.asleep, look);
    if (next_sleep != history.asleep.begin()) from = std::max(from, *std::prev(next_sleep));
    if (look > from) sum += look - std::exchange(from, look);
  }
  return sum;
}

void timing(const JudgedHistory& drill, const Exit& exit, Faults& faults) {
  const History& history = drill.history;
  const Time signalled = history.time_of(EventKind::signal).value_or(0s);
  // The time for which we held work back does not count against the target.
  Duration took = exit.after;
  for (const Work& work : history.requests)
    if (work.released > signalled) took = std::min(took, signalled + exit.after - work.released.value_or(0s));
  if (const auto& most = drill.scenario.max_exit; most && took > *most && !history.traits.never_releases)
    faults.push_back({FindingId::over_budget,
                      fmt::format("It took {} to exit; --max-exit allows {}.", show(took), show(*most)),
                      {},
                      static_cast<std::size_t>(took.count())});

  // Waiting out the routing lag is right, with or without requests.
  Time busy_until = signalled + drill.scenario.routing_lag().value_or(0s);
  for (const Work& work : history.requests)
    if (!work.by_replacement) busy_until = std::max(busy_until, work.ended);
  const Duration lingered = signalled + exit.after - busy_until;
  if (exit.killed || lingered - time_awake(history, busy_until) <= threshold::slow_exit) return;
  Fault fault{FindingId::slow_exit, fmt::format("It kept running for {} with no work left.", show(lingered))};
  if (history.traits.leaves_open == OpenConnection::idle)
    fault.evidence.emplace_back("The client had left its connections open.");
  if (history.traits.leaves_open == OpenConnection::silent)
    fault.evidence.emplace_back("A connection was open that had sent nothing.");
  fault.weight = fault.evidence.empty();
  faults.push_back(std::move(fault));
}

void cleanup(const JudgedHistory& drill, const Exit& /*exit*/, Faults& faults) {
  const History& history = drill.history;
  if (history.traits.during_start) return;
  const auto& expected = drill.scenario.expect_log;
  const auto matched =
      static_cast<std::size_t>(std::ranges::count(history.events, EventKind::log_matched, &Event::kind));
  std::vector<std::string> failures;
  if (matched < expected.size())
    failures.push_back(fmt::format(
        "No log line after {} matched '{}'.",
        matched == 0 ? drill.signal() : "the one for '" + expected[matched - 1] + "'", expected[matched]));
  if (const Event* after = history.event(EventKind::after_failed))
    failures.push_back("--after " + after->detail);
  if (const Event* restart = history.event(EventKind::restart_failed))
    failures.push_back(
        fmt::format("It left its socket file {} behind, and could not start again.", restart->detail));
  if (!failures.empty())
    faults.push_back(
        {FindingId::cleanup_failed, failures[0], {failures.begin() + 1, failures.end()}, failures.size()});
}

}  // namespace

void check_exit(const JudgedHistory& drill, Faults& faults) {
  if (const auto& exit = drill.history.exit)
    for (const auto check : {killed, crashed, orphans, timing, cleanup}) check(drill, *exit, faults);
}

}  // namespace stopdrill
