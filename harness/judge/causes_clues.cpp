#include "judge/causes_clues.hpp"

namespace stopdrill {
namespace {

using Works = std::vector<const JudgedWork*>;

bool is_about(FindingId id, const JudgedWork& work) {
  using enum FindingId;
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

Works lost_in(const JudgedDrill& drill, FindingId id) {
  const auto select = [&](auto test) {
    Works found;
    for (const JudgedWork& work : drill.requests)
      if (test(work)) found.push_back(&work);
    return found;
  };
  Works found = select([&](const JudgedWork& work) { return work.lost && is_about(id, work); });
  if (!found.empty()) return found;
  // As a warning, this finding is about requests that have an excuse.
  if (id == FindingId::backlog_reset)
    return select([&](const JudgedWork& work) { return is_about(id, work); });
  return select([](const JudgedWork& work) { return work.lost; });
}

const JudgedDrill* quiet_beside(const Result& result, const JudgedDrill& drill_index) {
  const JudgedDrill* found = nullptr;
  for (const JudgedDrill& drill : result.drills)
    if (drill.name == DrillName::quiet && drill.signal == drill_index.signal && drill.exit &&
        (!found || drill.repeat == drill_index.repeat))
      found = &drill;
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

std::optional<Duration> first_cut(const JudgedDrill& drill, const Works& lost) {
  const auto signalled = drill.time_of(EventKind::signal);
  std::optional<Duration> first;
  for (const JudgedWork* work : lost)
    if (signalled && work->sent <= *signalled && work->ended >= *signalled)
      first = std::min(first.value_or(Duration::max()), work->ended - *signalled);
  return first;
}

}  // namespace

bool about_equal(Duration one, Duration other) {
  return std::chrono::abs(one - other) <= std::max(same_moment, std::max(one, other) / 10);
}

std::optional<Duration> first_cut_in(const JudgedDrill& drill) {
  Works begun;
  for (const JudgedWork& work : drill.requests)
    if (work.lost && work.read) begun.push_back(&work);
  return first_cut(drill, begun);
}

Clues::Clues(const Result& result, const Finding& finding)
    : result(result),
      scenario(result.scenario),
      drill_index(result.drills.at(finding.drill_index)),
      id(finding.id),
      exit(drill_index.exit.value_or(Exit())),
      server(server_in(drill_index.tree)),
      runtime(runtime_in(result, server)),
      signal("SIG" + name_of(drill_index.signal)),
      signalled(drill_index.time_of(EventKind::signal).value_or(Time::max())),
      killed(drill_index.time_of(EventKind::killed).value_or(Time::max())),
      closed(drill_index.time_of(EventKind::listener_closed).value_or(Time::max())),
      lost(lost_in(drill_index, id)),
      quiet(quiet_beside(result, drill_index)) {}

bool Clues::is_cut_work() const {
  using enum FindingId;
  return is({dropped, truncated, wrong_response, unclean_close, job_interrupted});
}

bool Clues::kept_listening() const { return id == FindingId::killed && closed >= killed; }

bool Clues::died_of_signal() const {
  if (exit.killed || !server) return false;
  if (server == drill_index.tree.data()) return exit.signal == drill_index.signal;
  // An init turns that death into an exit code. The JVM gives the same code after running its hooks.
  return drill_index.tree[0].runtime == Runtime::init && server == &drill_index.tree[1] &&
         server->runtime != Runtime::jvm && exit.code == 128 + static_cast<int>(drill_index.signal);
}

std::vector<const Process*> Clues::surviving_children() const {
  std::vector<const Process*> found;
  for (const Process& process : drill_index.survivors)
    if (server && process.pid != server->pid && !process.is_wrapper()) found.push_back(&process);
  return found;
}

std::optional<Duration> Clues::cut_after() const { return first_cut(drill_index, lost); }

std::optional<Duration> Clues::idle_exit() const {
  if (!quiet || !quiet->exit || quiet->exit->killed) return std::nullopt;
  return quiet->exit->after;
}

const JudgedWork* Clues::undisturbed() const {
  const JudgedWork* quickest = nullptr;
  for (const JudgedDrill& drill : result.drills)
    for (const JudgedWork& work : drill.requests)
      if (drill.name == DrillName::quiet && work.ending == Outcome::completed &&
          (!quickest || work.ended - work.sent < quickest->ended - quickest->sent))
        quickest = &work;
  return quickest;
}

}  // namespace stopdrill
