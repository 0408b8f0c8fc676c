#include <fmt/format.h>

#include <map>

#include "report/markup.hpp"
#include "report/phrases.hpp"
#include "report/timeline.hpp"

namespace stopdrill {
namespace {

constexpr int lane_height = 22;
constexpr int most_height = 320;
/// Up to here each request is an element with a tooltip. With more, one path a colour keeps the page small.
constexpr std::size_t most_tooltips = 100;

/// A round step that gives at most six ticks.
Duration tick_of(const TimeRange& range) {
  for (Duration power = 1ms;; power *= 10)
    for (const int factor : {1, 2, 5})
      if ((range.to - range.from) / (power * factor) < 6) return power * factor;
}

std::string tooltip_of(const JudgedWork& work, Time origin) {
  std::string text = (work.job.empty() ? "" : "job " + work.job + ": ") + words_for(work.outcome);
  if (work.status != 0) text += fmt::format(", status {}", work.status);
  if (work.curl != 0) text += fmt::format(", curl {}", work.curl);
  if (work.excuse) text += ", excused: " + describe(*work.excuse);
  text += fmt::format(", from {} to {}", offset(work.sent - origin), offset(work.ended - origin));
  return xml_text(work.detail.empty() ? text : text + ": " + work.detail);
}

class Chart {
 public:
  Chart(const JudgedDrill& drill, TimeRange range) : drill_(drill), range_(range) {
    const Duration margin = std::max<Duration>((range.to - range.from) / 25, 1ms);
    range_.from -= margin;
    range_.to += margin;
    const Duration tick = tick_of(range_);
    for (Duration at = range_.from / tick * tick; at <= range_.to; at += tick) ticks_.push_back(at);
  }

  std::string html() const {
    std::string html = "<div class=\"chart\">\n" + axis() + requests();
    for (const Lane& lane : target_lanes(drill_)) html += row(lane.name, lane_height, bar(lane));
    return html + log() + legend() + "</div>\n";
  }

 private:
  double x(Duration since_signal) const { return 100 * range_.position_of(since_signal); }
  bool signals_at(Duration tick) const { return tick == 0s && drill_.event(EventKind::signal); }

  std::string row(std::string_view name, int height, const std::string& content) const {
    std::string grid, signal;
    for (const Duration tick : ticks_)
      (signals_at(tick) ? signal : grid) += fmt::format(R"(<line{0} x1="{1:.2f}%" x2="{1:.2f}%" y2="100%"/>)",
                                                        signals_at(tick) ? " class=\"signal\"" : "", x(tick));
    return fmt::format("<span>{}</span><svg height=\"{}\">{}\n{}{}</svg>\n", name, height, grid, content,
                       signal);
  }

  std::string axis() const {
    std::string labels;
    for (const Duration tick : ticks_)
      labels +=
          fmt::format(R"(<text{} x="{:.2f}%" y="14">{}</text>)", signals_at(tick) ? " class=\"signal\"" : "",
                      x(tick), signals_at(tick) ? "SIG" + name_of(drill_.signal) : offset(tick));
    return "<span></span><svg height=\"20\">" + labels + "</svg>\n";
  }

  std::string rect(std::string_view style, Duration from, Duration to, double y, double height,
                   const std::string& title = "") const {
    return fmt::format(
        R"(<rect class="{}" x="{:.2f}%" width="{:.2f}%" y="{:.1f}" height="{:.1f}" rx="1">{}</rect>)"
        "\n",
        style, x(from), std::max(x(to) - x(from), 0.4), y, height,
        title.empty() ? "" : "<title>" + title + "</title>");
  }

  std::string requests() const {
    std::vector<const JudgedWork*> shown;
    for (const JudgedWork& work : drill_.requests)
      if (work.ended - origin_ >= range_.from) shown.push_back(&work);
    if (shown.empty()) return "";
    std::ranges::stable_sort(shown, {}, &JudgedWork::sent);
    const auto count = static_cast<double>(shown.size());
    const double pitch = std::min(9.0, most_height / count);
    std::string content;
    std::map<LaneResult, std::string> paths;
    for (std::size_t i = 0; i < shown.size(); ++i) {
      const JudgedWork& work = *shown[i];
      const LaneResult result = result_of(work);
      const Duration from = work.sent - origin_, to = work.ended - origin_;
      if (shown.size() <= most_tooltips)
        content += rect(name_of(result), from, to, 4 + pitch * static_cast<double>(i), pitch * 0.7,
                        tooltip_of(work, origin_));
      else
        paths[result] += fmt::format("M{:.2f} {}h{:.2f}", x(from), i, std::max(x(to) - x(from), 0.4));
    }
    // Losses come last and at least a pixel thick, so that one among thousands still shows.
    for (const auto& [result, path] : paths)
      content += fmt::format(
          R"(<svg y="4" height="{}" viewBox="0 0 100 {}" preserveAspectRatio="none"><path class="{}" stroke-width="{:.1f}" d="{}"/></svg>)",
          most_height, count, name_of(result), std::max(0.7, 1 / pitch), path);
    return row(drill_.has_jobs() ? "jobs" : "requests",
               std::max(lane_height, static_cast<int>(pitch * count) + 8), content);
  }

  std::string bar(const Lane& lane) const {
    return rect(name_of(lane.result) + " faint", lane.from.value_or(range_.from), lane.to, 9, 4) +
           rect(name_of(lane.result), lane.to, lane.to, 4, 14) +
           fmt::format(R"(<text class="label" x="{:.2f}%" dx="10" y="15">{}</text>)", x(lane.to),
                       xml_text(lane.label));
  }

  std::string log() const {
    // One mark for all the lines that would fall on the same spot.
    std::map<int, const LogLine*> spots;
    for (const LogLine& line : drill_.log)
      if (line.at - origin_ >= range_.from) spots.emplace(static_cast<int>(x(line.at - origin_) * 2), &line);
    std::string marks;
    for (const auto& [spot, line] : spots)
      marks += rect("warn", line->at - origin_, line->at - origin_, 6, 10, xml_text(line->text));
    return marks.empty() ? "" : row("log", lane_height, marks);
  }

  std::string legend() const {
    std::string items;
    for (const Lane& lane : work_lanes(drill_))
      items += fmt::format(R"(<li class="{}">{}: {}{}</li>)", name_of(lane.result), lane.name, lane.label,
                           lane.excuse.empty() ? "" : ", " + xml_text(lane.excuse));
    return items.empty() ? "" : "<ul>" + items + "</ul>\n";
  }

  const JudgedDrill& drill_;
  const Time origin_ = origin_of(drill_);
  TimeRange range_;
  std::vector<Duration> ticks_;
};

}  // namespace

std::string html_timeline(const JudgedDrill& drill, TimeRange range) { return Chart(drill, range).html(); }

}  // namespace stopdrill
