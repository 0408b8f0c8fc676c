#include "judge/causes.hpp"

namespace stopdrill {
namespace {

using enum FindingId;
using WorkList = std::vector<const JudgedWork*>;

bool is_about(FindingId id, const JudgedWork& work) {
  const bool is_partial = work.outcome == Outcome::truncated;
  const bool is_answered = work.ending == Outcome::completed;
  switch (id) {
    case dropped:
      return work.read && !is_partial && !is_answered;
    case truncated:
    case unclean_close:
      return is_partial;
    case wrong_response:
    case dependency_closed:
      return is_answered && !is_partial;
    case backlog_reset:
      return !work.read && !is_answered && !work.unprocessed;
    default:
      return true;
  }
}

WorkList work_in(const JudgedDrill& drill, auto test) {
  WorkList found;
  for (const JudgedWork& work : drill.requests)
    if (test(work)) found.push_back(&work);
  return found;
}

WorkList lost_in(const JudgedDrill& drill, FindingId id) {
  WorkList found = work_in(drill, [&](const JudgedWork& work) { return work.lost && is_about(id, work); });
  if (!found.empty()) return found;
  // When it is only a warning, `backlog-reset` is about requests that have an excuse.
  return work_in(
      drill, [&](const JudgedWork& work) { return id == backlog_reset ? is_about(id, work) : work.lost; });
}

const JudgedDrill* quiet_drill_for(const Result& result, const JudgedDrill& drill) {
  const JudgedDrill* found = nullptr;
  for (const JudgedDrill& other : result.drills)
    if (other.traits.is_baseline && other.signal == drill.signal && other.exit &&
        (!found || other.repeat == drill.repeat))
      found = &other;
  return found;
}

Runtime runtime_in(const Result& result, const Process* server) {
  if (server) {
    for (const KnownProgram& program : known_programs())
      if (program.runs_as(*server)) return program.runtime;
    // A script may start the server as a library.
    for (const KnownProgram& program : known_programs())
      for (const JudgedDrill& drill : result.drills)
        if (program.language == server->runtime && program.has_banner_in(drill.log)) return program.runtime;
  }
  if (result.scenario.protocol == Protocol::grpc) return Runtime::grpc;
  return server ? server->runtime : Runtime::unknown;
}

std::optional<Delay> first_cut(const JudgedDrill& drill, const WorkList& lost) {
  const auto signalled = drill.time_of(EventKind::signal);
  std::optional<Delay> first;
  for (const JudgedWork* work : lost)
    if (signalled && work->sent <= *signalled && work->ended >= *signalled &&
        (!first || work->ended - *signalled < first->measured))
      first.emplace(drill, work->ended - *signalled);
  return first;
}

}  // namespace

bool about_equal(Duration one, Duration other) {
  return std::chrono::abs(one - other) <= std::max(threshold::same_moment, std::max(one, other) / 10);
}

Delay::Delay(const JudgedDrill& drill, Duration measured) : measured(measured), certain(measured) {
  // If we were watching and saw nothing, then the machine kept stopdrill itself from running.
  const bool was_watched =
      !drill.asleep.empty() || !drill.awake.empty() || drill.event(EventKind::listener_open);
  if (!was_watched || drill.tree.empty()) return;
  const Time signalled = drill.time_of(EventKind::signal).value_or(0s);
  certain = std::max<Duration>(measured - threshold::starved, 0s);
  for (const Time look : drill.asleep)
    if (look - signalled <= measured) certain = std::max(certain, look - signalled);
}

bool Delay::matches(const Delay& other) const {
  const Duration latest_start = std::max(certain, other.certain);
  const Duration earliest_end = std::min(measured, other.measured);
  return latest_start <= earliest_end || about_equal(latest_start, earliest_end);
}

std::optional<Delay> first_cut_in(const JudgedDrill& drill) {
  return first_cut(drill, work_in(drill, [](const JudgedWork& work) { return work.lost && work.read; }));
}

bool is_late_exit(FindingId id) { return id == killed || id == over_budget || id == slow_exit; }

FindingFacts::FindingFacts(const Result& result, const Finding& finding)
    : result(result),
      scenario(result.scenario),
      drill(result.drills.at(finding.drill_index)),
      quiet(quiet_drill_for(result, drill)),
      id(finding.id),
      has_jobs(std::ranges::any_of(result.drills, &JudgedDrill::has_jobs)),
      signal_reaches_all(platform_named(scenario.platform).signal_reach == Reach::tree),
      server(server_in(drill.tree)),
      runtime(runtime_in(result, server)),
      program(known_program(runtime)),
      signalled(drill.time_of(EventKind::signal).value_or(Time::max())),
      killed(drill.time_of(EventKind::killed).value_or(Time::max())),
      closed(drill.time_of(EventKind::listener_closed).value_or(Time::max())),
      lost(lost_in(drill, id)),
      cut(first_cut(drill, lost)),
      exit(drill.exit.value_or(Exit())),
      exit_delay(drill, exit.after) {
  if (quiet && quiet->exit && !quiet->exit->killed) idle_exit.emplace(*quiet, quiet->exit->after);
}

bool FindingFacts::is_cut_work() const {
  return is({dropped, truncated, wrong_response, unclean_close, job_interrupted});
}

bool FindingFacts::died_of_signal() const {
  if (exit.killed || !server) return false;
  if (server == drill.tree.data()) return exit.signal == drill.signal;
  // An init turns that death into an exit code. The JVM gives the same code after running its hooks.
  return drill.tree[0].runtime == Runtime::init && server == &drill.tree[1] &&
         server->runtime != Runtime::jvm && exit.code == 128 + static_cast<int>(drill.signal);
}

bool FindingFacts::ends_at_exit(const JudgedWork& work) const {
  return work.ended + threshold::same_moment - exit_delay.certain >= signalled;
}

const JudgedWork* FindingFacts::undisturbed() const {
  const JudgedWork* quickest = nullptr;
  for (const JudgedDrill& other : result.drills)
    for (const JudgedWork& work : other.requests)
      if (other.traits.is_baseline && work.ending == Outcome::completed &&
          (!quickest || work.ended - work.sent < quickest->ended - quickest->sent))
        quickest = &work;
  return quickest;
}

const Event* FindingFacts::second_signal() const {
  const Event* last = nullptr;
  for (const Event& event : drill.events)
    if (event.kind == EventKind::signal) last = &event;
  return last == drill.event(EventKind::signal) ? nullptr : last;
}

const Process* FindingFacts::wrapper() const {
  const auto& tree = drill.tree;
  if (tree.empty() || signal_reaches_all) return nullptr;
  const Process& first = tree[tree[0].runtime == Runtime::init && tree.size() > 1 ? 1 : 0];
  return &first == server || !first.is_wrapper() ? nullptr : &first;
}

const Process* FindingFacts::child_without_handler() const {
  const auto child = std::ranges::find_if(drill.tree, [&](const Process& process) {
    const bool does_the_work = has_jobs || (process.shares_listener && cut_at_once());
    return &process != server && !process.is_wrapper() && does_the_work && !process.handles_signal;
  });
  return child == drill.tree.end() ? nullptr : &*child;
}

std::vector<const Process*> FindingFacts::surviving_children() const {
  std::vector<const Process*> found;
  for (const Process& process : drill.survivors)
    if (server && process.pid != server->pid && !process.is_wrapper()) found.push_back(&process);
  return found;
}

std::size_t FindingFacts::surviving_workers() const {
  return static_cast<std::size_t>(std::ranges::count_if(surviving_children(), &Process::shares_listener));
}

}  // namespace stopdrill
