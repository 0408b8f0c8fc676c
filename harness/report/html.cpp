#include <fmt/format.h>

#include "report/comparison.hpp"
#include "report/formats.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"
#include "report/rerun.hpp"
#include "report/selection.hpp"
#include "report/timeline.hpp"
#include "text/names.hpp"

namespace stopdrill {
namespace {

constexpr std::string_view style =
#include "style.css.inc"
    ;

constexpr std::string_view how_to_read = R"(<div class="card soft"><h3>How to read this page</h3>
<p>Each row is a <b>drill</b>: stopdrill starts the target, gets it into one situation, sends the signal, and records what
happens. Open a row to see its requests and its log. Times run from the signal.</p>
<p><b>ok</b>: nothing was lost through the target's fault. <b>no proof</b>: no fault showed, but the drill could not prove
anything. <b>warn</b>: a fault that does not fail the run. <b>FAIL</b>: a fault that does.</p>
<p>Green work completed, and red work was lost. Grey work is <b>excused</b>: it failed, but not through the target's fault.
At the signal, the target had read the work that is <b>in flight</b>, and had not finished it.</p></div>
)";

std::string badge(std::string_view css_class, std::string_view word) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", css_class, word);
}

std::string badge(Status status) { return badge(look_of(status).word, look_of(status).word); }

std::string paragraphs(const std::vector<std::string>& texts) {
  std::string html;
  for (const std::string& text : texts) html += "<p>" + html_prose(text) + "</p>\n";
  return html;
}

std::string log_of(const JudgedDrill& drill) {
  if (drill.log.empty()) return "";
  const Time origin = origin_of(drill);
  bool marked = !drill.event(EventKind::signal);
  std::string lines;
  if (drill.log_omitted > 0)
    lines += fmt::format("<i>{} left out</i>\n", count_of(drill.log_omitted, "earlier line"));
  for (const LogLine& line : drill.log) {
    if (line.at >= origin && !std::exchange(marked, true))
      lines += fmt::format("<b>{:>9}  SIG{}</b>\n", "", name_of(drill.signal));
    lines += fmt::format("<i>{:>9}</i>  {}{}\n", offset(line.at - origin), xml_text(line.text),
                         line.cut ? "…" : "");
  }
  return "<pre>" + lines + "</pre>\n";
}

std::string drill_html(const DrillRow& row, bool open) {
  const JudgedDrill& drill = *row.drill;
  TimeRange range = range_of({&drill});
  const Time origin = origin_of(drill);
  for (const JudgedWork& work : drill.requests) range.include(work.sent - origin);
  return fmt::format(
      "<details class=\"drill\"{}><summary>{}<b>{}</b><span><small>With "
      "{}:</small>{}</span></summary>\n{}{}</details>\n",
      open ? " open" : "", badge(name_of(drill.mark), look_of(drill.mark).word), row.label,
      xml_text(explanation_of(drill)), xml_text(row.summary), html_timeline(drill, range), log_of(drill));
}

std::string scenario_html(const Run& run, const Result& result) {
  std::string html = fmt::format(
      "<details class=\"card\"{}><summary>{}<h2>{}</h2><span class=\"soft\">{}</span></summary>\n"
      "<p class=\"soft\">{}</p>\n",
      has_section(run, result, false) ? " open" : "", badge(status_of(result)),
      xml_text(result.scenario.name), short_result(result), xml_text(what_was_tested(result)));
  for (const Finding& finding : result.findings)
    html +=
        fmt::format("<div class=\"finding {}\"><h3><b>{}</b>: {}</h3>\n{}</div>\n", name_of(finding.severity),
                    title(finding), html_prose(finding.message), paragraphs(details_of(result, finding)));
  html += paragraphs(remarks_on(result));
  if (!result.error_log.empty()) html += "<pre>" + escaped_lines(result.error_log, xml_text) + "</pre>\n";
  html += "<p>Run it again:</p>\n<pre>" + xml_block(rerun_command(run, &result)) + "</pre>\n";

  const JudgedDrill* key = key_drill(result);
  for (const DrillRow& row : drill_rows(result))
    html += drill_html(row, std::ranges::count(row.attempts, key) > 0);
  return html + "</details>\n";
}

std::string comparison_of(const Run& run) {
  const Comparison comparison = compare_targets(run);
  std::string html = fmt::format("<div class=\"card\"><h2>{}</h2>\n<div class=\"scroll\"><table><tr>",
                                 xml_text(comparison.best));
  for (const char* heading : Comparison::headings) html += fmt::format("<th>{}</th>", heading);
  for (std::size_t index = 0; index < comparison.rows.size(); ++index) {
    html += "</tr>\n<tr>";
    for (const Comparison::Cell& cell : comparison.rows[index]) {
      const bool is_verdict = &cell == &comparison.rows[index][Comparison::verdict_column];
      html += "<td>" +
              (is_verdict ? badge(status_of(run.scenarios[index])) : escaped_lines(cell, xml_text, "<br>")) +
              "</td>";
    }
  }
  html += "</tr></table></div>\n<p class=\"soft\">" + xml_text(comparison.legend) +
          "</p></div>\n<div class=\"pair\">\n";
  for (const Result& result : run.scenarios)
    if (const JudgedDrill* drill = main_drill(result))
      html += fmt::format("<div class=\"card\"><h3>{} {}</h3>\n{}</div>\n", badge(status_of(result)),
                          xml_text(result.scenario.name), html_timeline(*drill, comparison.range));
  return html + "</div>\n";
}

}  // namespace

std::string html_report(const Run& run) {
  // The page has no script, and its policy forbids any that a log might bring in.
  std::string html = fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>stopdrill: {}</title>
<style>{}</style>
<h1>stopdrill {} <small>{}</small></h1>
)",
                                 look_of(status_of(run)).word, style, badge(status_of(run)), totals(run));
  if (run.comparison) html += comparison_of(run);
  for (const Result& result : run.scenarios) html += scenario_html(run, result);
  if (const std::string command = rerun_command(run, nullptr); !command.empty())
    html += "<p>Run all of them again:</p>\n<pre>" + xml_block(command) + "</pre>\n";
  html += how_to_read;
  return html + fmt::format("<p class=\"soft\">{} · stopdrill {}</p>\n</html>\n", xml_text(run.started),
                            xml_text(run.version));
}

}  // namespace stopdrill
