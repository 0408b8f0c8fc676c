#include "report/digest.hpp"

#include <fmt/format.h>

#include <map>

namespace stopdrill {
namespace {

constexpr std::size_t lines_shown = 10;

auto place_of(const Scenario& scenario, const DrillSpec& order) {
  const auto signal = std::ranges::find(scenario.signals, order.signal) - scenario.signals.begin();
  return std::tuple(order.controls.value_or(order.name), signal, order.at, order.name, order.longer,
                    order.attempt, order.again);
}

}  // namespace

std::string DrillRow::summary() const {
  if (as_bad == repeats) return worst->summary;
  return fmt::format("{} (in {} of {} repeats)", worst->summary, as_bad, repeats);
}

std::vector<DrillRow> drill_rows(const Result& result) {
  std::map<decltype(place_of({}, {})), DrillRow> places;
  for (const JudgedDrill& history : result.drills) {
    DrillRow& row = places[place_of(result.scenario, history)];
    if (!row.worst || history.mark > row.worst->mark) {
      row.worst = &history;
      row.label = label_of(result.scenario, history);
      row.as_bad = 0;
    }
    ++row.repeats;
    row.as_bad += history.mark == row.worst->mark;
    if (!history.events.empty()) row.took += history.events.back().at;
  }
  std::vector<DrillRow> rows;
  rows.reserve(places.size());
  for (auto& [place, row] : places) rows.push_back(std::move(row));
  return rows;
}

std::string label_of(const Scenario& scenario, const DrillSpec& order) {
  std::string label = name_of(order.controls.value_or(order.name));
  if (scenario.signals.size() > 1) label += " " + name_of(order.signal);
  if (order.at) label += " at " + show(*order.at);
  if (order.longer) label += " longer";
  if (order.controls) label += " control";
  if (order.attempt > 0) label += " #" + std::to_string(order.attempt + 1);
  return order.again ? label + " again" : label;
}

bool confirms(const DrillSpec& order) { return order.again || order.name == DrillName::control; }

const JudgedDrill* witness_of(const Result& result, const Finding& finding) {
  return finding.drill_index < result.drills.size() ? &result.drills[finding.drill_index] : nullptr;
}

const JudgedDrill* main_drill(const Result& result) {
  const JudgedDrill* best = nullptr;
  int best_score = -1;
  for (const DrillRow& row : drill_rows(result)) {
    const JudgedDrill& history = *row.worst;
    if ((confirms(history) && !history.drain_shown) || !history.event(EventKind::signal)) continue;
    const int score = history.in_flight() == 0                            ? 0
                      : history.drain_shown || history.mark >= Mark::warn ? 2
                                                                          : 1;
    if (score > best_score) std::tie(best, best_score) = std::pair(&history, score);
  }
  return best;
}

const JudgedDrill* telling_drill(const Result& result) {
  return result.findings.empty() ? main_drill(result) : witness_of(result, result.findings.front());
}

std::vector<std::string> last_lines(const Result& result) {
  std::vector<std::string> lines = result.error_log;
  if (const JudgedDrill* history = telling_drill(result);
      history && lines.empty() && result.verdict == Verdict::fail)
    for (const LogLine& line : history->log)
      // A worker's replacement logs into the same history.
      if (!result.scenario.is_worker() ||
          line.at < history->time_of(EventKind::replaced).value_or(Time::max()))
        lines.push_back(line.cut ? line.text + "…" : line.text);
  if (lines.size() > lines_shown) lines.erase(lines.begin(), lines.end() - lines_shown);
  return lines;
}

}  // namespace stopdrill
