#include "report/timeline.hpp"

#include <fmt/format.h>

#include <cmath>

namespace stopdrill {
namespace {

constexpr std::size_t name_width = 12;
constexpr int margin = 3;  ///< Columns before the window, so that the signal is never at the edge.
constexpr int columns = 30;

struct Stroke {
  const char* line;
  const char* crossing;
};

struct Look {
  Ink ink;
  const char* end;
};

Look look_of(Tone tone) {
  if (tone == Tone::completed) return {Ink::green, "✓"};
  if (tone == Tone::lost) return {Ink::red, "✗"};
  return tone == Tone::turned_away ? Look{Ink::dim, "○"} : Look{Ink::plain, "╴"};
}

/// Rounded away from the signal, so that what followed it is never drawn on it or before it.
int column_of(const Window& window, Duration time) {
  const int signal = margin + static_cast<int>(std::lround(window.share(0s) * columns));
  const int column = margin + static_cast<int>(std::lround(window.share(time) * columns));
  return time < 0s ? std::min(column, signal - 1) : std::max(column, signal + 1);
}

std::string draw(const TimelineLane& lane, Stroke stroke, const Window& window, int signal, Pen pen) {
  const int from = lane.from ? column_of(window, *lane.from) : 0, to = column_of(window, lane.to);
  const Look look = look_of(lane.tone);
  std::string before, bar, after;
  for (int column = 0; column < from; ++column) before += column == signal ? "│" : " ";
  for (int column = from; column < to; ++column) bar += column == signal ? stroke.crossing : stroke.line;
  if (to < signal) after = std::string(static_cast<std::size_t>(signal - to - 1), ' ') + "│";
  return fmt::format("  {}{}{}{} {}\n", padded(lane.name, name_width), before, pen(look.ink, bar + look.end),
                     after, lane.label);
}

}  // namespace

std::string timeline(const JudgedDrill& history, const Window& window, Pen pen) {
  if (!history.event(EventKind::signal)) return "";
  const int signal = column_of(window, 0s) - 1;
  const std::string name = "SIG" + name_of(history.signal);
  std::string text = "  " + padded(pen(Ink::dim, name_of(history.name)), name_width + signal - margin) +
                     pen(Ink::bold, name) + "\n";
  for (const TimelineLane& lane : work_lanes(history)) text += draw(lane, {"━", "┿"}, window, signal, pen);
  for (const TimelineLane& lane : target_lanes(history)) text += draw(lane, {"─", "┼"}, window, signal, pen);
  return text;
}

}  // namespace stopdrill
