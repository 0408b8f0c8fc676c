#include <fmt/format.h>

#include "report/comparison.hpp"
#include "report/digest.hpp"
#include "report/formats.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"
#include "report/waterfall.hpp"

namespace stopdrill {
namespace {

constexpr std::string_view style =
#include "style.css.inc"
    ;

std::string badge(std::string_view tone, std::string_view word) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", tone, word);
}

std::string badge(std::string_view word) { return badge(word, word); }

std::string badge(Standing standing) { return badge(word_for(standing)); }

std::string paragraphs(const std::vector<std::string>& texts) {
  std::string html;
  for (const std::string& text : texts) html += "<p>" + html_prose(text) + "</p>\n";
  return html;
}

std::string log_of(const JudgedDrill& history) {
  if (history.log.empty()) return "";
  const Time origin = origin_of(history);
  bool marked = !history.event(EventKind::signal);
  std::string lines;
  if (history.log_omitted > 0)
    lines += fmt::format("<i>{} left out</i>\n", count_of(history.log_omitted, "earlier line"));
  for (const LogLine& line : history.log) {
    if (line.at >= origin && !std::exchange(marked, true))
      lines += fmt::format("<b>{:>9}  SIG{}</b>\n", "", name_of(history.signal));
    lines += fmt::format("<i>{:>9}</i>  {}{}\n", offset(line.at - origin), xml_text(line.text),
                         line.cut ? "…" : "");
  }
  return "<pre>" + lines + "</pre>\n";
}

std::string drill(const DrillRow& row, bool open) {
  const JudgedDrill& history = *row.worst;
  Window window = window_of({&history});
  const Time origin = origin_of(history);
  for (const JudgedWork& work : history.requests) window.include(work.sent - origin);
  return fmt::format(
      "<details class=\"drill\"{}><summary>{}<b>{}</b><span>{}</span></summary>\n{}{}</details>\n",
      open ? " open" : "", badge(name_of(history.mark), word_for(history.mark)), row.label,
      xml_text(row.summary()), waterfall(history, window), log_of(history));
}

std::string scenario(const Result& result, bool open) {
  std::string html = fmt::format(
      "<details class=\"card\"{}><summary>{}<h2>{}</h2><span class=\"soft\">{}</span></summary>\n"
      "<p class=\"soft\">{}</p>\n",
      open ? " open" : "", badge(standing(result)), xml_text(result.scenario.name), gist(result),
      xml_text(subject(result)));
  for (const Finding& finding : result.findings)
    html +=
        fmt::format("<div class=\"finding {}\"><h3><b>{}</b>: {}</h3>\n{}</div>\n", name_of(finding.severity),
                    title(finding), html_prose(finding.message), paragraphs(account(result, finding)));
  html += paragraphs(remarks(result));
  std::string output;
  for (const std::string& line : result.error_log) output += xml_text(line) + "\n";
  if (!output.empty()) html += "<pre>" + output + "</pre>\n";

  const JudgedDrill* telling = telling_drill(result);
  const std::string told = telling ? label_of(result.scenario, *telling) : "";
  for (const DrillRow& row : drill_rows(result)) html += drill(row, row.label == told);
  return html + "</details>\n";
}

std::string comparison_of(const Run& run) {
  const Comparison comparison = compare_targets(run);
  std::string html = fmt::format("<div class=\"card\"><h2>{}</h2>\n<div class=\"scroll\"><table><tr>",
                                 xml_text(comparison.best));
  for (const char* heading : Comparison::headings) html += fmt::format("<th>{}</th>", heading);
  for (const auto& row : comparison.rows) {
    html += "</tr>\n<tr>";
    for (const Comparison::Cell& cell : row) {
      html += "<td>";
      for (const std::string& line : cell)
        html += &cell == &row[1] ? badge(line) : (&line == &cell.front() ? "" : "<br>") + xml_text(line);
      html += "</td>";
    }
  }
  html += "</tr></table></div>\n<p class=\"soft\">" + xml_text(comparison.legend) +
          "</p></div>\n<div class=\"pair\">\n";
  for (const Result& result : run.scenarios)
    if (const JudgedDrill* history = main_drill(result))
      html += fmt::format("<div class=\"card\"><h3>{} {}</h3>\n{}</div>\n", badge(name_of(result.verdict)),
                          xml_text(result.scenario.name), waterfall(*history, comparison.window));
  return html + "</div>\n";
}

}  // namespace

std::string html_report(const Run& run) {
  // The page has no script, and its policy keeps it so whatever a log may hold.
  std::string html = fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>stopdrill: {}</title>
<style>{}</style>
<h1>stopdrill {} <small>{}</small></h1>
)",
                                 word_for(standing(run)), style, badge(standing(run)), tally(run));
  if (run.comparison) html += comparison_of(run);
  for (const Result& result : run.scenarios)
    html += scenario(result, run.scenarios.size() == 1 || (!run.comparison && !is_settled(result)));
  return html + fmt::format("<p class=\"soft\">{} · stopdrill {}</p>\n</html>\n", xml_text(run.started),
                            xml_text(run.version));
}

}  // namespace stopdrill
