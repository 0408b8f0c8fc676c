#include "report/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/erase.hpp>
#include <map>
#include <set>

#include "report/digest.hpp"
#include "report/phrases.hpp"

namespace stopdrill {
namespace {

/// One value a repeat.
template <class T>
struct Samples {
  std::vector<T> values;

  T median() const {
    std::vector<T> sorted = values;
    std::ranges::sort(sorted);
    return sorted.empty() ? T{} : sorted[sorted.size() / 2];
  }

  Comparison::Cell cell(std::string (*say)(T)) const {
    if (values.empty()) return {"-"};
    const auto [least, most] = std::ranges::minmax(values);
    if (say(least) == say(most)) return {say(median())};
    const std::string middle = say(median());
    const auto bound = [&](T value) {
      const std::string text = say(value);
      const auto unit = text.find(' ');
      return unit != text.npos && middle.ends_with(text.substr(unit)) ? text.substr(0, unit) : text;
    };
    return {middle, fmt::format("({}–{})", bound(least), bound(most))};
  }
};

std::string number(int count) { return std::to_string(count); }

struct Measures {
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

Measures measure(const Result& result) {
  Measures measures{&result};
  const JudgedDrill* main = main_drill(result);
  std::map<int, std::map<Outcome, int>> repeats;
  for (const JudgedDrill& history : result.drills) {
    const auto signal = history.time_of(EventKind::signal);
    if (confirms(history) || !signal || !main) continue;
    auto& counts = repeats[history.repeat];
    for (const JudgedWork& work : history.requests) {
      if (work.outcome == Outcome::completed && work.ended >= *signal) ++counts[work.outcome];
      if (!work.lost) continue;
      ++counts[work.outcome];
      ++measures.all_lost;
      measures.lost.try_emplace(work.outcome);
    }
    if (history.name != main->name || history.signal != main->signal || history.at != main->at) continue;
    if (const auto closed = history.time_of(EventKind::listener_closed))
      measures.listener.values.push_back(std::max(*closed - *signal, 0us));
    if (history.exit) {
      measures.exit.values.push_back(history.exit->after);
      measures.endings.insert(boost::erase_first_copy(ending(*history.exit), "died of "));
    }
  }
  for (auto& [repeat, counts] : repeats) {
    measures.completed.values.push_back(counts[Outcome::completed]);
    for (auto& [outcome, samples] : measures.lost) samples.values.push_back(counts[outcome]);
  }
  return measures;
}

Comparison::Cell losses(const Measures& measures) {
  Comparison::Cell lines;
  for (const auto& [outcome, samples] : measures.lost) {
    Comparison::Cell cell = samples.cell(number);
    cell[0] += " " + words_for(outcome);
    lines.insert(lines.end(), cell.begin(), cell.end());
  }
  return lines.empty() ? Comparison::Cell{measures.completed.values.empty() ? "-" : "0"} : lines;
}

std::string best_of(std::vector<Measures> all) {
  std::erase_if(all, [](const Measures& each) { return !each.result->error.empty(); });
  if (all.empty()) return "No target could be measured.";
  const Measures& best = *std::ranges::min_element(all, {}, &Measures::rank);
  const std::string& name = best.result->scenario.name;
  if (best.result->verdict == Verdict::inconclusive)
    return fmt::format("None passed. Closest: {}, which showed no fault but proved no drain.", name);
  if (best.result->verdict == Verdict::fail)
    return fmt::format("None passed. Least bad: {}, which lost the fewest ({}).", name, best.all_lost);

  // Exit times this close are noise, so the first given is named and the rest called its equals.
  std::vector<std::string> equals;
  std::optional<Duration> exit;
  for (const Measures& each : all) {
    if (each.faults() != best.faults() || each.exit.median() > best.exit.median() * 11 / 10 + 10ms) continue;
    equals.push_back(each.result->scenario.name);
    exit = exit.value_or(each.exit.median());
  }
  const auto passed =
      std::ranges::count(all, Verdict::pass, [](const Measures& each) { return each.result->verdict; });
  const auto level = std::ranges::count(all, best.faults(), &Measures::faults);
  std::string why = "It alone passed";
  if (level > 1)
    why = fmt::format("It passed, and of those as clean it exited soonest ({})", show(exit.value_or(0s)));
  else if (passed > 1)
    why = "It passed, with the fewest losses and warnings";
  if (equals.size() > 1)
    why += fmt::format(". Within noise of it: {}", fmt::join(equals.begin() + 1, equals.end(), ", "));
  return fmt::format("Best: {}. {}.", equals.empty() ? name : equals.front(), why);
}

}  // namespace

Comparison compare_targets(const Run& run) {
  Comparison comparison;
  std::vector<Measures> all;
  std::set<std::string> timed;
  std::vector<const JudgedDrill*> drills;
  bool repeated = false;
  for (const Result& result : run.scenarios) {
    const Measures& measures = all.emplace_back(measure(result));
    comparison.rows.push_back({Comparison::Cell{result.scenario.name},
                               {result.error.empty() ? name_of(result.verdict) : "error"},
                               measures.completed.cell(number),
                               losses(measures),
                               measures.listener.cell(show),
                               measures.exit.cell(show),
                               Comparison::Cell(measures.endings.begin(), measures.endings.end())});
    if (const JudgedDrill* main = main_drill(result)) {
      drills.push_back(main);
      timed.insert(name_of(main->name));
    }
    repeated |= result.scenario.repeat > 1;
  }
  comparison.legend = "Counts are of all drills.";
  if (!timed.empty())
    comparison.legend +=
        fmt::format(" Times run from the signal to the listener's close and to the exit, in the {} drill.",
                    fmt::join(timed, " or "));
  if (repeated) comparison.legend += " Each figure is the median of the repeats, with its range.";
  comparison.window = window_of(drills);
  comparison.best = best_of(all);
  return comparison;
}

}  // namespace stopdrill
