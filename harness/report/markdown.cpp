#include <fmt/format.h>

#include "report/comparison.hpp"
#include "report/formats.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"
#include "report/rerun.hpp"
#include "report/selection.hpp"
#include "report/timeline.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

std::string row_of(const std::vector<std::string>& cells) {
  return "| " + escaped_lines(cells, markdown_text, " | ") + " |\n";
}

std::string head_of(const std::vector<std::string>& headings) {
  return "\n" + row_of(headings) + row_of(std::vector<std::string>(headings.size(), "---"));
}

std::string overview(const Run& run) {
  std::string text = head_of({"scenario", "result", "findings", "time"});
  for (const Result& result : run.scenarios) {
    const Look look = look_of(status_of(result));
    text += row_of({result.scenario.name, fmt::format("{} {}", look.icon, look.word), short_result(result),
                    show(result.took)});
  }
  return text;
}

std::string comparison_of(const Run& run) {
  const Comparison comparison = compare_targets(run);
  std::string text = head_of({Comparison::headings.begin(), Comparison::headings.end()});
  for (const auto& row : comparison.rows) {
    for (const Comparison::Cell& cell : row) text += "| " + escaped_lines(cell, markdown_text, "<br>") + " ";
    text += "|\n";
  }
  text += fmt::format("\n{}\n\n**{}**\n\n", markdown_text(comparison.legend), markdown_text(comparison.best));

  std::string timelines;
  for (const Result& result : run.scenarios)
    if (const JudgedDrill* drill = main_drill(result))
      timelines +=
          printable(result.scenario.name) + "\n" + text_timeline(*drill, comparison.range, {}) + "\n";
  return text + markdown_block(timelines);
}

std::string section_text(const Run& run, const Result& result, bool verbose) {
  const Section section = section_of(result, verbose);
  std::string text = fmt::format("\n### {} {}\n\n{}\n", look_of(status_of(result)).icon,
                                 markdown_text(result.scenario.name), markdown_text(what_was_tested(result)));
  for (const Finding& finding : result.findings) {
    text += fmt::format("\n**{}**: {}\n\n", title(finding), markdown_prose(finding.message));
    for (const std::string& paragraph : details_of(result, finding))
      text += "- " + markdown_prose(paragraph) + "\n";
  }
  for (const std::string& paragraph : section.remarks) text += "\n" + markdown_prose(paragraph) + "\n";
  if (!section.rows.empty()) text += head_of({"drill", "tested with", "result", "what happened"});
  for (const DrillRow& row : section.rows)
    text += row_of({row.label, explanation_of(*row.drill), look_of(row.drill->mark).word, row.summary});
  for (const JudgedDrill* drill : section.timelines)
    text += "\n" + markdown_block(text_timeline(*drill, range_of({drill}), {}));
  if (const std::vector<std::string> log = last_lines(result); !log.empty())
    text += "\n<details><summary>Its last output</summary>\n\n" +
            markdown_block(escaped_lines(log, printable) + "\n") + "\n</details>\n";
  return text + "\nRun it again:\n\n" + markdown_block(rerun_command(run, &result));
}

}  // namespace

std::string markdown_report(const Run& run, bool verbose) {
  const Look look = look_of(status_of(run));
  std::string text = fmt::format("## {} stopdrill: {} {}\n", look.icon, look.word, totals(run));
  if (run.comparison)
    text += comparison_of(run);
  else if (run.scenarios.size() > 1)
    text += overview(run);
  for (const Result& result : run.scenarios)
    if (has_section(run, result, verbose)) text += section_text(run, result, verbose);
  if (const std::string command = rerun_command(run, nullptr); !command.empty())
    text += "\nRun all of them again:\n\n" + markdown_block(command);
  return text;
}

}  // namespace stopdrill
