#include "report/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "report/phrases.hpp"
#include "report/selection.hpp"

namespace stopdrill {
namespace {

/// One value for each repeat.
template <class T>
struct Samples {
  std::vector<T> values;

  T median() const {
    std::vector<T> sorted = values;
    std::ranges::sort(sorted);
    return sorted.empty() ? T{} : sorted[sorted.size() / 2];
  }

  Comparison::Cell cell(std::string (*format)(T)) const {
    if (values.empty()) return {"-"};
    const auto [least, most] = std::ranges::minmax(values);
    if (format(least) == format(most)) return {format(median())};
    const std::string middle = format(median());
    const auto bound = [&](T value) {
      const std::string text = format(value);
      const auto unit = text.find(' ');
      return unit != text.npos && middle.ends_with(text.substr(unit)) ? text.substr(0, unit) : text;
    };
    return {middle, fmt::format("({}–{})", bound(least), bound(most))};
  }
};

std::string number(int count) { return std::to_string(count); }

struct Measurements {
  const Result* result = nullptr;
  Samples<int> completed;
  std::map<Outcome, Samples<int>> lost;
  int all_lost = 0;
  Samples<Duration> listener;
  Samples<Duration> exit;
  std::set<std::string> endings;

  auto faults() const {
    return std::tuple(!result->error.empty(), result->verdict, all_lost, result->findings.size());
  }
  auto rank() const { return std::pair(faults(), exit.median()); }
};

Measurements measure(const Result& result) {
  Measurements measured{&result};
  const JudgedDrill* main = main_drill(result);
  std::map<int, std::map<Outcome, int>> repeats;
  for (const JudgedDrill& drill : result.drills) {
    const auto signal = drill.time_of(EventKind::signal);
    if (is_confirmation(drill) || !signal || !main) continue;
    auto& counts = repeats[drill.repeat];
    for (const JudgedWork& work : drill.requests) {
      if (work.outcome == Outcome::completed && work.ended >= *signal) ++counts[work.outcome];
      if (!work.lost) continue;
      ++counts[work.outcome];
      ++measured.all_lost;
      measured.lost.try_emplace(work.outcome);
    }
    if (drill.name != main->name || drill.signal != main->signal || drill.at != main->at) continue;
    if (const auto closed = drill.time_of(EventKind::listener_closed))
      measured.listener.values.push_back(std::max(*closed - *signal, 0us));
    if (drill.exit) {
      measured.exit.values.push_back(drill.exit->after);
      const auto ended_by =
          drill.exit->killed || drill.exit->out_of_memory ? std::nullopt : drill.exit->signal;
      measured.endings.insert(ended_by ? "SIG" + name_of(*ended_by) : ending(*drill.exit));
    }
  }
  for (auto& [repeat, counts] : repeats) {
    measured.completed.values.push_back(counts[Outcome::completed]);
    for (auto& [outcome, samples] : measured.lost) samples.values.push_back(counts[outcome]);
  }
  return measured;
}

Comparison::Cell losses(const Measurements& measured) {
  Comparison::Cell lines;
  for (const auto& [outcome, samples] : measured.lost) {
    Comparison::Cell cell = samples.cell(number);
    cell[0] += " " + words_for(outcome);
    lines.insert(lines.end(), cell.begin(), cell.end());
  }
  return lines.empty() ? Comparison::Cell{measured.completed.values.empty() ? "-" : "0"} : lines;
}

std::string best_of(std::vector<Measurements> all) {
  std::erase_if(all, [](const Measurements& each) { return !each.result->error.empty(); });
  if (all.empty()) return "No target could be measured.";
  const Measurements& best = *std::ranges::min_element(all, {}, &Measurements::rank);
  const std::string& name = best.result->scenario.name;
  if (best.result->verdict == Verdict::inconclusive)
    return fmt::format("None passed. Closest: {}, which showed no fault but proved no drain.", name);
  if (best.result->verdict == Verdict::fail)
    return fmt::format("None passed. Closest: {}, which lost the least work ({}).", name, best.all_lost);

  // Exit times this close differ only by noise, so the first target is named and the others are its equals.
  std::vector<std::string> equals;
  std::optional<Duration> exit;
  for (const Measurements& each : all) {
    if (each.faults() != best.faults() || each.exit.median() > best.exit.median() * 11 / 10 + 10ms) continue;
    equals.push_back(each.result->scenario.name);
    exit = exit.value_or(each.exit.median());
  }
  const auto passed =
      std::ranges::count(all, Verdict::pass, [](const Measurements& each) { return each.result->verdict; });
  const auto level = std::ranges::count(all, best.faults(), &Measurements::faults);
  std::string why = "It is the only one that passed";
  if (level > 1)
    why = fmt::format("It passed, and exited soonest ({}) of those with equally few faults",
                      show(exit.value_or(0s)));
  else if (passed > 1)
    why = "It passed, with the fewest losses and warnings";
  if (equals.size() > 1)
    why += fmt::format(". About as fast: {}", fmt::join(equals.begin() + 1, equals.end(), ", "));
  return fmt::format("Best: {}. {}.", equals.empty() ? name : equals.front(), why);
}

}  // namespace

Comparison compare_targets(const Run& run) {
  Comparison comparison;
  std::vector<Measurements> all;
  std::set<std::string> timed;
  std::vector<const JudgedDrill*> drills;
  bool repeated = false;
  for (const Result& result : run.scenarios) {
    const Measurements& measured = all.emplace_back(measure(result));
    comparison.rows.push_back({Comparison::Cell{result.scenario.name},
                               {result.error.empty() ? name_of(result.verdict) : "error"},
                               measured.completed.cell(number),
                               losses(measured),
                               measured.listener.cell(show),
                               measured.exit.cell(show),
                               Comparison::Cell(measured.endings.begin(), measured.endings.end())});
    if (const JudgedDrill* main = main_drill(result)) {
      drills.push_back(main);
      timed.insert(name_of(main->name));
    }
    repeated |= result.scenario.repeat > 1;
  }
  comparison.legend = "Counts are totals over all drills.";
  if (!timed.empty())
    comparison.legend +=
        fmt::format(" Times run from the signal to the listener's close and to the exit, in the {} drill.",
                    fmt::join(timed, " or "));
  if (repeated) comparison.legend += " Each figure is the median of the repeats, with its range.";
  comparison.range = range_of(drills);
  comparison.best = best_of(all);
  return comparison;
}

}  // namespace stopdrill
