#include <fmt/format.h>

#include <array>
#include <cmath>

#include "report/phrases.hpp"
#include "report/timeline.hpp"

namespace stopdrill {
namespace {

constexpr std::size_t name_width = 12;
constexpr int margin = 3;  ///< Columns before the range, so that the signal is never at the edge.
constexpr int columns = 30;

struct Stroke {
  const char* line;
  const char* crossing;
};

/// How a lane ends, in the order of `LaneResult`.
constexpr auto endings =
    std::to_array<Look>({{"╴", Style::plain}, {"✓", Style::green}, {"○", Style::dim}, {"✗", Style::red}});

/// Rounded away from the signal, so that what followed it is never drawn on it or before it.
int column_of(const TimeRange& range, Duration time) {
  const int signal = margin + static_cast<int>(std::lround(range.position_of(0s) * columns));
  const int column = margin + static_cast<int>(std::lround(range.position_of(time) * columns));
  return time < 0s ? std::min(column, signal - 1) : std::max(column, signal + 1);
}

std::string draw(const Lane& lane, Stroke stroke, const TimeRange& range, int signal, Painter paint) {
  const int from = lane.from ? column_of(range, *lane.from) : 0, to = column_of(range, lane.to);
  const Look ending = endings.at(static_cast<std::size_t>(lane.result));
  std::string before, bar, after;
  for (int column = 0; column < from; ++column) before += column == signal ? "│" : " ";
  for (int column = from; column < to; ++column) bar += column == signal ? stroke.crossing : stroke.line;
  if (to < signal) after = std::string(static_cast<std::size_t>(signal - to - 1), ' ') + "│";
  const std::string excuse =
      lane.excuse.empty() ? "" : padded("", 2 + name_width + margin) + lane.excuse + "\n";
  return fmt::format("  {}{}{}{} {}\n{}", padded(lane.name, name_width), before,
                     paint(ending.style, bar + ending.word), after, lane.label, excuse);
}

}  // namespace

std::string text_timeline(const JudgedDrill& drill, const TimeRange& range, Painter paint) {
  const int signal = column_of(range, 0s) - 1;
  const std::string name = "SIG" + name_of(drill.signal);
  std::string text = "  " + padded(paint(Style::dim, name_of(drill.name)), name_width + signal - margin) +
                     paint(Style::bold, name) + "\n";
  for (const Lane& lane : work_lanes(drill)) text += draw(lane, {"━", "┿"}, range, signal, paint);
  for (const Lane& lane : target_lanes(drill)) text += draw(lane, {"─", "┼"}, range, signal, paint);
  return text;
}

}  // namespace stopdrill
