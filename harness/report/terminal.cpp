#include "report/comparison.hpp"
#include "report/formats.hpp"
#include "report/phrases.hpp"
#include "report/rerun.hpp"
#include "report/selection.hpp"
#include "report/timeline.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

constexpr std::size_t longest_log_line = 300;

std::string coloured(Look look, Painter paint) { return paint(look.style, look.word); }

std::string drill_list(const std::vector<DrillRow>& rows, Painter paint) {
  std::size_t label_width = 0, mark_width = 0;
  for (const DrillRow& row : rows) {
    label_width = std::max(label_width, row.label.size() + 2);
    mark_width = std::max(mark_width, width_of(look_of(row.drill->mark).word) + 2);
  }
  const std::size_t indent = 2 + label_width + mark_width;
  std::string text;
  for (const DrillRow& row : rows) {
    const std::string mark = coloured(look_of(row.drill->mark), paint);
    text += wrapped("  " + padded(row.label, label_width) + padded(mark, mark_width),
                    "With " + explanation_of(*row.drill) + ":", indent);
    text += wrapped(padded("", indent), row.summary, indent);
  }
  return text;
}

std::string section_text(const Run& run, const Result& result, bool verbose, Painter paint) {
  const Section section = section_of(result, verbose);
  std::string text = wrapped("", result.scenario.name, 2);
  text = paint(Style::bold, text.substr(0, text.size() - 1)) + "\n";
  if (!result.drills.empty()) text += wrapped("", what_was_tested(result), 2);

  for (const Finding& finding : result.findings) {
    const Style style = finding.severity == Severity::error ? Style::red : Style::yellow;
    text += "\n" + wrapped(paint(style, title(finding)) + ": ", finding.message, 4);
    for (const std::string& paragraph : details_of(result, finding)) text += wrapped("  ", paragraph, 4);
  }
  if (!section.remarks.empty()) text += "\n";
  for (const std::string& paragraph : section.remarks) text += wrapped("", paragraph, 2);
  if (!section.rows.empty()) text += "\n" + drill_list(section.rows, paint);
  for (const JudgedDrill* drill : section.timelines)
    text += "\n" + text_timeline(*drill, range_of({drill}), paint);

  const std::vector<std::string> lines = last_lines(result);
  if (!lines.empty()) text += "\nIts last output:\n";
  // Not wrapped, so that a stack trace keeps its shape.
  for (const std::string& line : lines)
    text += paint(Style::dim, "  │ ") + clipped(printable(line), longest_log_line) + "\n";
  return text + "\nRun it again:\n" + rerun_command(run, &result);
}

/// Rows named by their commands differ only after the words that they share.
void drop_shared_words(decltype(Comparison::rows)& rows) {
  while (rows.size() > 1) {
    const std::string word = rows[0][0][0].substr(0, rows[0][0][0].find(' ')) + " ";
    if (!std::ranges::all_of(rows, [&](const auto& row) { return row[0][0].starts_with(word); })) return;
    for (auto& row : rows) row[0][0].erase(0, word.size());
  }
}

std::string comparison_table(const Run& run, Painter paint) {
  const Comparison comparison = compare_targets(run);
  auto rows = comparison.rows;
  drop_shared_words(rows);
  rows.emplace(rows.begin());
  std::array<std::size_t, Comparison::headings.size()> widths{};
  std::size_t total = 0;
  for (std::size_t column = 0; column < widths.size(); ++column) {
    rows[0][column] = {Comparison::headings[column]};
    for (auto& row : rows)
      for (std::string& line : row[column])
        widths[column] = std::max(widths[column], width_of(line = printable(line)) + 2);
    total += widths[column];
  }
  // Names that do not fit beside their figures get lines of their own.
  const bool stacked = total - 2 > page_width;
  if (stacked) widths[0] = 2;

  std::string text;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    auto& row = rows[index];
    const bool headings = index == 0;
    if (stacked && !headings) text += wrapped("", row[0][0], 2);
    if (stacked) row[0].clear();
    std::string& verdict = row[Comparison::verdict_column][0];
    if (!headings) verdict = paint(look_of(status_of(run.scenarios[index - 1])).style, verdict);
    for (std::size_t at = 0; at < std::ranges::max(row, {}, &Comparison::Cell::size).size(); ++at) {
      std::string line;
      for (std::size_t column = 0; column < widths.size(); ++column)
        line += padded(at < row[column].size() ? row[column][at] : "", widths[column]);
      text += paint(headings ? Style::bold : Style::plain, line.erase(line.find_last_not_of(' ') + 1)) + "\n";
    }
  }
  return text + "\n" + wrapped("", comparison.legend, 0) + "\n" + wrapped("", comparison.best, 0);
}

}  // namespace

std::string scenario_line(const Result& result, Painter paint) {
  const std::string more = short_result(result),
                    lead = padded(coloured(look_of(status_of(result)), paint) + " ", 6);
  return wrapped(lead, result.scenario.name + (more.empty() ? "" : " — " + more), 6);
}

std::string terminal_report(const Run& run, bool verbose, Painter paint, std::size_t listed) {
  const bool several = run.scenarios.size() > 1;
  std::string text;
  for (std::size_t i = listed; several && i < run.scenarios.size(); ++i)
    text += scenario_line(run.scenarios[i], paint);
  for (const Result& result : run.scenarios)
    if (has_section(run, result, verbose))
      text += (several ? "\n" : "") + section_text(run, result, verbose, paint);
  if (run.comparison) text += "\n" + comparison_table(run, paint);
  if (const std::string command = rerun_command(run, nullptr); !command.empty())
    text += "\nRun all of them again:\n" + command;
  return text + "\n" + wrapped(coloured(look_of(status_of(run)), paint) + " ", totals(run), 2);
}

}  // namespace stopdrill
