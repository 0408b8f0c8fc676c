#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/comparison.hpp"
#include "report/digest.hpp"
#include "report/formats.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"
#include "report/timeline.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

std::string_view icon_of(Standing standing) {
  if (standing == Standing::compared) return "📊";
  if (standing == Standing::fail || standing == Standing::error) return "❌";
  return standing == Standing::pass ? "✅" : "⚠️";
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
                    fmt::format("{} {}", icon_of(standing(result)), word_for(standing(result))), gist(result),
                    show(result.took)});
  return text;
}

std::string comparison_of(const Run& run) {
  const Comparison comparison = compare_targets(run);
  std::string text = head_of({Comparison::headings.begin(), Comparison::headings.end()});
  for (const auto& row : comparison.rows) {
    text += "|";
    for (const Comparison::Cell& cell : row) {
      text += " ";
      for (const std::string& line : cell)
        text += (&line == &cell.front() ? "" : "<br>") + markdown_text(line);
      text += " |";
    }
    text += "\n";
  }
  text += fmt::format("\n{}\n\n**{}**\n\n", markdown_text(comparison.legend), markdown_text(comparison.best));

  std::vector<std::string> timelines;
  for (const Result& result : run.scenarios)
    if (const JudgedDrill* history = main_drill(result))
      timelines.push_back(printable(result.scenario.name) + "\n" + timeline(*history, comparison.window, {}));
  return text + markdown_block(fmt::to_string(fmt::join(timelines, "\n")));
}

std::string detail(const Result& result) {
  std::string text = fmt::format("\n### {} {}\n\nTested: {}\n", icon_of(standing(result)),
                                 markdown_text(result.scenario.name), markdown_text(subject(result)));
  if (!result.drills.empty()) text += head_of({"drill", "mark", "what happened"});
  for (const DrillRow& row : drill_rows(result))
    text += row_of({row.label, std::string(word_for(row.worst->mark)), row.summary()});
  if (const JudgedDrill* history = telling_drill(result))
    if (const std::string lines = timeline(*history, window_of({history}), {}); !lines.empty())
      text += "\n" + markdown_block(lines);

  for (const Finding& finding : result.findings) {
    text += fmt::format("\n**{}**: {}\n\n", title(finding), markdown_prose(finding.message));
    for (const std::string& paragraph : account(result, finding))
      text += "- " + markdown_prose(paragraph) + "\n";
  }
  for (const std::string& paragraph : remarks(result)) text += "\n" + markdown_prose(paragraph) + "\n";

  std::string log;
  for (const std::string& line : last_lines(result)) log += printable(line) + "\n";
  if (log.empty()) return text;
  return text + "\n<details><summary>Its last output</summary>\n\n" + markdown_block(log) + "\n</details>\n";
}

}  // namespace

std::string markdown_report(const Run& run) {
  const bool several = run.scenarios.size() > 1;
  std::string text =
      fmt::format("## {} stopdrill: {} {}\n", icon_of(standing(run)), word_for(standing(run)), tally(run));
  if (run.comparison)
    text += comparison_of(run);
  else if (several)
    text += overview(run);
  for (const Result& result : run.scenarios)
    if (!several || !is_settled(result)) text += detail(result);
  return text;
}

}  // namespace stopdrill
