#include "report/timeline.hpp"

#include <fmt/format.h>

#include <map>

#include "report/phrases.hpp"

namespace stopdrill {
namespace {

enum class Phase { in_flight, unread, later, rerun };
constexpr const char* phase_names[] = {"in flight", "not read", "sent later", "replacement"};

Phase phase_of(const JudgedDrill& drill, const JudgedWork& work, Time origin) {
  if (work.by_replacement) return Phase::rerun;
  return drill.is_in_flight(work) ? Phase::in_flight : work.sent <= origin ? Phase::unread : Phase::later;
}

/// An event that ends a lane.
struct Milestone {
  EventKind kind;
  const char* lane;
  const char* label;
  LaneResult result = LaneResult::neutral;
};

constexpr Milestone milestones[] = {
    {EventKind::hook_ended, "pre-stop", "ended"},
    {EventKind::switched, "nginx", "switched"},
    {EventKind::unready, "readiness", "failed"},
    {EventKind::goaway, "HTTP/2", "GOAWAY"},
    {EventKind::dependency_closed, "dependency", "disconnected"},
    {EventKind::listener_closed, "listener", "closed"},
    {EventKind::swept, "orphans", "still running", LaneResult::lost},
};

}  // namespace

void TimeRange::include(Duration time) {
  from = std::min(from, time);
  to = std::max(to, time);
}

double TimeRange::position_of(Duration time) const {
  return std::clamp(std::chrono::duration<double>(time - from) / std::max(to - from, 1us), 0.0, 1.0);
}

Time origin_of(const JudgedDrill& drill) {
  return drill.time_of(EventKind::signal).value_or(drill.requests.empty() ? 0s : drill.requests[0].sent);
}

LaneResult result_of(const JudgedWork& work) {
  if (work.outcome == Outcome::completed) return LaneResult::completed;
  return work.lost ? LaneResult::lost : LaneResult::excused;
}

std::vector<Lane> work_lanes(const JudgedDrill& drill) {
  const Time origin = origin_of(drill);
  std::map<std::tuple<Phase, LaneResult, Outcome, std::optional<Excuse>>, std::pair<Lane, int>> groups;
  for (const JudgedWork& work : drill.requests) {
    if (work.ended < origin) continue;
    const Phase phase = phase_of(drill, work, origin);
    const LaneResult result = result_of(work);
    auto& [lane, count] = groups[{phase, result, work.outcome, work.excuse}];
    if (count++ == 0) lane = {phase_names[static_cast<int>(phase)], work.sent - origin, 0s, result};
    if (work.excuse && result == LaneResult::excused) lane.excuse = "excused: " + describe(*work.excuse);
    lane.from = std::min(lane.from.value_or(0s), work.sent - origin);
    lane.to = std::max(lane.to, work.ended - origin);
  }
  std::vector<Lane> lanes;
  for (auto& [key, group] : groups) {
    auto& [lane, count] = group;
    lane.label = fmt::format("{} {} {}", count, words_for(std::get<Outcome>(key)), offset(lane.to));
    lanes.push_back(std::move(lane));
  }
  return lanes;
}

std::vector<Lane> target_lanes(const JudgedDrill& drill) {
  const Time origin = origin_of(drill);
  std::vector<Lane> lanes;
  const auto add = [&](const char* name, const std::string& label, Duration to, LaneResult result) {
    lanes.push_back({name, {}, to, result, label + " " + offset(to)});
  };
  for (const Event& event : drill.events) {
    if (event.kind != EventKind::signal || &event == drill.event(EventKind::signal)) continue;
    add("signal", "SIG" + name_of(parse_signal(event.detail).value_or(drill.signal)), event.at - origin, {});
    lanes.back().from = lanes.back().to;
  }
  if (const auto ended = drill.time_of(EventKind::routing_ended); ended && drill.name == DrillName::routing)
    add("routing", "ended", *ended - origin, {});
  for (const auto& [kind, lane, label, result] : milestones)
    if (const auto at = drill.time_of(kind)) add(lane, label, *at - origin, result);
  if (const auto& exit = drill.exit)
    add("process", ending(*exit), exit->after, exit->killed ? LaneResult::lost : LaneResult::neutral);
  return lanes;
}

TimeRange range_of(const std::vector<const JudgedDrill*>& drills) {
  TimeRange range;
  for (const JudgedDrill* drill : drills) {
    for (const auto& lanes : {work_lanes(*drill), target_lanes(*drill)}) {
      for (const Lane& lane : lanes) {
        range.include(lane.from.value_or(0s));
        range.include(lane.to);
      }
    }
  }
  return range;
}

}  // namespace stopdrill
