#include "report/lanes.hpp"

#include <fmt/format.h>

#include <map>

#include "report/digest.hpp"
#include "report/phrases.hpp"

namespace stopdrill {
namespace {

enum class Phase { in_flight, unread, later, rerun };
constexpr const char* phase_names[] = {"in flight", "unread", "later", "rerun"};

Phase phase_of(const JudgedDrill& history, const JudgedWork& work, Time origin) {
  if (work.by_replacement) return Phase::rerun;
  return history.is_in_flight(work) ? Phase::in_flight : work.sent <= origin ? Phase::unread : Phase::later;
}

/// An event that ends a lane.
struct Milestone {
  EventKind kind;
  const char* lane;
  const char* label;
  Tone tone = Tone::neutral;
};

constexpr Milestone milestones[] = {
    {EventKind::hook_ended, "pre-stop", "ended"},
    {EventKind::switched, "nginx", "switched"},
    {EventKind::unready, "readiness", "failed"},
    {EventKind::goaway, "HTTP/2", "GOAWAY"},
    {EventKind::dependency_closed, "dependency", "hung up", Tone::lost},
    {EventKind::listener_closed, "listener", "closed"},
    {EventKind::swept, "orphans", "still running", Tone::lost},
};

}  // namespace

void Window::include(Duration time) {
  from = std::min(from, time);
  to = std::max(to, time);
}

double Window::share(Duration time) const {
  return std::clamp(std::chrono::duration<double>(time - from) / std::max(to - from, 1us), 0.0, 1.0);
}

Time origin_of(const JudgedDrill& history) {
  return history.time_of(EventKind::signal)
      .value_or(history.requests.empty() ? 0s : history.requests[0].sent);
}

Tone tone_of(const JudgedWork& work) {
  if (work.outcome == Outcome::completed) return Tone::completed;
  return work.lost ? Tone::lost : Tone::turned_away;
}

std::vector<TimelineLane> work_lanes(const JudgedDrill& history) {
  const Time origin = origin_of(history);
  std::map<std::tuple<Phase, Tone, Outcome>, std::pair<TimelineLane, int>> groups;
  for (const JudgedWork& work : history.requests) {
    if (work.ended < origin) continue;
    const Phase phase = phase_of(history, work, origin);
    const Tone tone = tone_of(work);
    auto& [lane, count] = groups[{phase, tone, work.outcome}];
    if (count++ == 0) lane = {phase_names[static_cast<int>(phase)], work.sent - origin, 0s, tone};
    lane.from = std::min(lane.from.value_or(0s), work.sent - origin);
    lane.to = std::max(lane.to, work.ended - origin);
  }
  std::vector<TimelineLane> lanes;
  for (auto& [key, group] : groups) {
    auto& [lane, count] = group;
    lane.label = fmt::format("{} {} {}", count, words_for(std::get<Outcome>(key)), offset(lane.to));
    lanes.push_back(std::move(lane));
  }
  return lanes;
}

std::vector<TimelineLane> target_lanes(const JudgedDrill& history) {
  const Time origin = origin_of(history);
  std::vector<TimelineLane> lanes;
  const auto add = [&](const char* name, const std::string& label, Duration to, Tone tone) {
    lanes.push_back({name, {}, to, tone, label + " " + offset(to)});
  };
  for (const Event& event : history.events) {
    if (event.kind != EventKind::signal || &event == history.event(EventKind::signal)) continue;
    add("signal", "SIG" + name_of(parse_signal(event.detail).value_or(history.signal)), event.at - origin,
        {});
    lanes.back().from = lanes.back().to;
  }
  if (const auto ended = history.time_of(EventKind::routing_ended);
      ended && history.name == DrillName::routing)
    add("routing", "ended", *ended - origin, {});
  for (const auto& [kind, lane, label, tone] : milestones) {
    const auto at = history.time_of(kind);
    if (at) add(lane, label, *at - origin, tone);
  }
  if (const auto& exit = history.exit)
    add("process", ending(*exit), exit->after, exit->killed ? Tone::lost : Tone::neutral);
  return lanes;
}

Window window_of(const std::vector<const JudgedDrill*>& histories) {
  Window window;
  for (const JudgedDrill* history : histories) {
    for (const auto& lanes : {work_lanes(*history), target_lanes(*history)}) {
      for (const TimelineLane& lane : lanes) {
        window.include(lane.from.value_or(0s));
        window.include(lane.to);
      }
    }
  }
  return window;
}

}  // namespace stopdrill
