#include "report/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "report/phrases.hpp"

namespace stopdrill {
namespace {

constexpr std::size_t lines_shown = 10;

auto row_key(const Scenario& scenario, const DrillSpec& spec) {
  const auto signal = std::ranges::find(scenario.signals, spec.signal) - scenario.signals.begin();
  return std::tuple(spec.controls.value_or(spec.name), signal, spec.at, spec.name, spec.longer, spec.again);
}

DrillRow row_of(const Scenario& scenario, const std::vector<const JudgedDrill*>& attempts) {
  DrillRow row{.attempts = attempts};
  std::map<int, const JudgedDrill*> repeats;
  for (const JudgedDrill* attempt : attempts) {
    // An attempt that showed something replaces one that did not, and a fault is never replaced.
    const JudgedDrill*& kept = repeats[attempt->repeat];
    if (!kept || kept->mark == Mark::unproved || attempt->mark > std::max(kept->mark, Mark::unproved))
      kept = attempt;
    if (!attempt->events.empty()) row.took += attempt->events.back().at;
  }
  const auto mark_of = [](const auto& repeat) { return repeat.second->mark; };
  row.drill = std::ranges::max_element(repeats, {}, mark_of)->second;
  row.label = label_of(scenario, *row.drill);
  row.summary = row.drill->summary;
  if (const auto as_bad = std::ranges::count(repeats, row.drill->mark, mark_of); as_bad < std::ssize(repeats))
    row.summary += fmt::format(" (in {} of {} repeats)", as_bad, repeats.size());
  return row;
}

const JudgedDrill* drill_of(const Result& result, const Finding& finding) {
  return finding.drill_index < result.drills.size() ? &result.drills[finding.drill_index] : nullptr;
}

/// What a pass covers: the situations that were tested, and those whose drills gave no proof.
std::vector<std::string> coverage_of(const std::vector<DrillRow>& rows) {
  std::map<DrillName, const JudgedDrill*> drills;
  for (const DrillRow& row : rows) {
    if (row.drill->controls) continue;
    const JudgedDrill*& kept = drills[row.drill->name];
    if (!kept || kept->mark == Mark::unproved) kept = row.drill;
  }
  std::vector<std::string> tested, unproved, paragraphs;
  for (const auto& [name, drill] : drills) {
    const std::string why = drill->setup_failure.empty() ? "" : " (" + drill->setup_failure + ")";
    (drill->mark == Mark::unproved ? unproved : tested).push_back(explanation_of({name}) + why);
  }
  if (!tested.empty()) paragraphs.push_back(fmt::format("Tested with: {}.", fmt::join(tested, "; ")));
  if (!unproved.empty()) paragraphs.push_back(fmt::format("No proof for: {}.", fmt::join(unproved, "; ")));
  return paragraphs;
}

}  // namespace

std::vector<DrillRow> drill_rows(const Result& result) {
  std::map<decltype(row_key({}, {})), std::vector<const JudgedDrill*>> groups;
  for (const JudgedDrill& drill : result.drills) groups[row_key(result.scenario, drill)].push_back(&drill);
  std::vector<DrillRow> rows;
  rows.reserve(groups.size());
  for (const auto& [key, attempts] : groups) rows.push_back(row_of(result.scenario, attempts));
  return rows;
}

Section section_of(const Result& result, bool verbose) {
  Section section{remarks_on(result), drill_rows(result)};
  const auto draw = [&](const JudgedDrill* drill) {
    if (drill && drill->event(EventKind::signal) && !std::ranges::count(section.timelines, drill))
      section.timelines.push_back(drill);
  };
  if (verbose || result.verdict == Verdict::fail) draw(key_drill(result));
  if (verbose) {
    for (const Finding& finding : result.findings) draw(drill_of(result, finding));
  } else if (result.verdict == Verdict::pass) {
    const std::vector<std::string> coverage = coverage_of(std::exchange(section.rows, {}));
    section.remarks.insert(section.remarks.begin() + (result.reason.empty() ? 0 : 1), coverage.begin(),
                           coverage.end());
  } else {
    const Mark least = result.verdict == Verdict::fail ? Mark::warn : Mark::unproved;
    std::erase_if(section.rows, [&](const DrillRow& row) { return row.drill->mark < least; });
  }
  return section;
}

bool has_section(const Run& run, const Result& result, bool verbose) {
  if (verbose || run.scenarios.size() == 1) return true;
  return run.comparison ? !result.error.empty() || result.verdict == Verdict::inconclusive
                        : status_of(result) != Status::pass;
}

bool is_confirmation(const DrillSpec& spec) { return spec.again || spec.controls; }

const JudgedDrill* main_drill(const Result& result) {
  const auto rank = [](const JudgedDrill* drill) {
    const bool had_work = drill->in_flight() > 0;
    return std::pair(had_work, had_work && (drill->drain_shown || drill->mark >= Mark::warn));
  };
  const JudgedDrill* best = nullptr;
  for (const DrillRow& row : drill_rows(result)) {
    if ((is_confirmation(*row.drill) && !row.drill->drain_shown) || !row.drill->event(EventKind::signal))
      continue;
    if (!best || rank(row.drill) > rank(best)) best = row.drill;
  }
  return best;
}

const JudgedDrill* key_drill(const Result& result) {
  return result.findings.empty() ? main_drill(result) : drill_of(result, result.findings.front());
}

std::vector<std::string> last_lines(const Result& result) {
  std::vector<std::string> lines = result.error_log;
  if (const JudgedDrill* drill = key_drill(result); drill && lines.empty() && result.verdict == Verdict::fail)
    for (const LogLine& line : drill->log)
      // A worker's replacement logs into the same history.
      if (!drill->has_jobs() || line.at < drill->time_of(EventKind::replaced).value_or(Time::max()))
        lines.push_back(line.cut ? line.text + "…" : line.text);
  if (lines.size() > lines_shown) lines.erase(lines.begin(), lines.end() - lines_shown);
  return lines;
}

}  // namespace stopdrill
