#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/comparison.hpp"
#include "report/formats.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"
#include "report/selection.hpp"
#include "report/timeline.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

std::string_view icon_of(Status status) {
  if (status == Status::compared) return "📊";
  if (status == Status::fail || status == Status::error) return "❌";
  return status == Status::pass ? "✅" : "⚠️";
}

std::string row_of(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) row += " " + markdown_text(cell) + " |";
  return row + "\n";
}

std::string head_of(const std::vector<std::string>& headings) {
  return "\n" + row_of(headings) + row_of(std::vector<std::string>(headings.size(), "---"));
}

std::string overview(const Run& run) {
  std::string text = head_of({"scenario", "result", "findings", "time"});
  for (const Result& result : run.scenarios)
    text += row_of({result.scenario.name,
                    fmt::format("{} {}", icon_of(status_of(result)), word_for(status_of(result))),
                    short_result(result), show(result.took)});
  return text;
}

std::string comparison_of(const Run& run) {
  const Comparison comparison = compare_targets(run);
  std::string text = head_of({Comparison::headings.begin(), Comparison::headings.end()});
  for (const auto& row : comparison.rows) {
    for (const Comparison::Cell& cell : row) text += "| " + marked_up_lines(cell, markdown_text) + " ";
    text += "|\n";
  }
  text += fmt::format("\n{}\n\n**{}**\n\n", markdown_text(comparison.legend), markdown_text(comparison.best));

  std::vector<std::string> timelines;
  for (const Result& result : run.scenarios)
    if (const JudgedDrill* drill = main_drill(result))
      timelines.push_back(printable(result.scenario.name) + "\n" +
                          text_timeline(*drill, comparison.range, {}));
  return text + markdown_block(fmt::to_string(fmt::join(timelines, "\n")));
}

std::string section_text(const Result& result, bool verbose) {
  const Section section = section_of(result, verbose);
  std::string text = fmt::format("\n### {} {}\n\n{}\n", icon_of(status_of(result)),
                                 markdown_text(result.scenario.name), markdown_text(what_was_tested(result)));
  for (const Finding& finding : result.findings) {
    text += fmt::format("\n**{}**: {}\n\n", title(finding), markdown_prose(finding.message));
    for (const std::string& paragraph : details_of(result, finding))
      text += "- " + markdown_prose(paragraph) + "\n";
  }
  for (const std::string& paragraph : section.remarks) text += "\n" + markdown_prose(paragraph) + "\n";
  if (!section.rows.empty()) text += head_of({"drill", "tested with", "result", "what happened"});
  for (const DrillRow& row : section.rows)
    text +=
        row_of({row.label, explanation_of(*row.drill), std::string(word_for(row.drill->mark)), row.summary});
  for (const JudgedDrill* drill : section.timelines)
    text += "\n" + markdown_block(text_timeline(*drill, range_of({drill}), {}));

  std::string log;
  for (const std::string& line : last_lines(result)) log += printable(line) + "\n";
  if (log.empty()) return text;
  return text + "\n<details><summary>Its last output</summary>\n\n" + markdown_block(log) + "\n</details>\n";
}

}  // namespace

std::string markdown_report(const Run& run, bool verbose) {
  std::string text =
      fmt::format("## {} stopdrill: {} {}\n", icon_of(status_of(run)), word_for(status_of(run)), totals(run));
  if (run.comparison)
    text += comparison_of(run);
  else if (run.scenarios.size() > 1)
    text += overview(run);
  for (const Result& result : run.scenarios)
    if (has_section(run, result, verbose)) text += section_text(result, verbose);
  return text;
}

}  // namespace stopdrill
