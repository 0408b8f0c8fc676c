#include "report/terminal.hpp"

#include <set>

#include "report/comparison.hpp"
#include "report/digest.hpp"
#include "report/formats.hpp"
#include "report/phrases.hpp"
#include "report/timeline.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

constexpr std::size_t longest_log_line = 300;

Ink ink_of(Mark mark) {
  return mark == Mark::fail   ? Ink::red
         : mark == Mark::warn ? Ink::yellow
         : mark == Mark::ok   ? Ink::green
                              : Ink::dim;
}

Ink ink_of(Standing standing) {
  if (standing == Standing::compared) return Ink::bold;
  if (standing == Standing::fail || standing == Standing::error) return Ink::red;
  return standing == Standing::pass ? Ink::green : Ink::yellow;
}

std::string coloured(Standing standing, Pen pen) { return pen(ink_of(standing), word_for(standing)); }

std::string drills(const Result& result, Pen pen) {
  const std::vector<DrillRow> rows = drill_rows(result);
  std::size_t width = 9;
  for (const DrillRow& row : rows) width = std::max(width, row.label.size());
  std::string text;
  for (const DrillRow& row : rows) {
    const Mark mark = row.worst->mark;
    const std::string lead =
        "  " + padded(row.label, width + 2) + padded(pen(ink_of(mark), word_for(mark)), 6);
    text += wrapped(lead, row.summary(), width_of(lead));
  }
  return text;
}

std::string findings(const Result& result, Pen pen) {
  std::string text;
  std::set<const JudgedDrill*> drawn;
  const auto draw = [&](const JudgedDrill* history) {
    if (!history || !drawn.insert(history).second) return;
    if (const std::string lines = timeline(*history, window_of({history}), pen); !lines.empty())
      text += "\n" + lines;
  };
  draw(telling_drill(result));
  for (const Finding& finding : result.findings) {
    const bool error = finding.severity == Severity::error;
    if (error) draw(witness_of(result, finding));
    text += "\n" + wrapped(pen(error ? Ink::red : Ink::yellow, title(finding)) + ": ", finding.message, 4);
    for (const std::string& paragraph : account(result, finding)) text += wrapped("  ", paragraph, 4);
  }
  return text;
}

std::string closing(const Result& result, Pen pen) {
  std::string text;
  for (const std::string& paragraph : remarks(result)) text += wrapped("", paragraph, 2);
  if (!text.empty()) text.insert(0, "\n");
  const std::vector<std::string> lines = last_lines(result);
  if (!lines.empty()) text += "\nIts last output:\n";
  // Not wrapped: the shape of a stack trace is part of its meaning.
  for (const std::string& line : lines)
    text += pen(Ink::dim, "  │ ") + clipped(printable(line), longest_log_line) + "\n";
  return text;
}

std::string heading(const Result& result, Pen pen) {
  std::string name = wrapped("", result.scenario.name, 2);
  name.pop_back();
  return pen(Ink::bold, name) + "\n" + (result.drills.empty() ? "" : wrapped("", subject(result), 2) + "\n");
}

/// Rows named by their commands differ only after the words that they share.
void drop_shared_words(decltype(Comparison::rows)& rows) {
  while (rows.size() > 1) {
    const std::string word = rows[0][0][0].substr(0, rows[0][0][0].find(' ')) + " ";
    if (!std::ranges::all_of(rows, [&](const auto& row) { return row[0][0].starts_with(word); })) return;
    for (auto& row : rows) row[0][0].erase(0, word.size());
  }
}

std::string table(const Run& run, Pen pen) {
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
    if (!headings) row[1][0] = pen(ink_of(observed_standing(run.scenarios[index - 1])), row[1][0]);
    for (std::size_t at = 0; at < std::ranges::max(row, {}, &Comparison::Cell::size).size(); ++at) {
      std::string line;
      for (std::size_t column = 0; column < widths.size(); ++column)
        line += padded(at < row[column].size() ? row[column][at] : "", widths[column]);
      text += pen(headings ? Ink::bold : Ink::plain, line.erase(line.find_last_not_of(' ') + 1)) + "\n";
    }
  }
  return text + "\n" + wrapped("", comparison.legend, 0) + "\n" + wrapped("", comparison.best, 0);
}

}  // namespace

std::string scenario_line(const std::string& name, const Result& result, Pen pen) {
  const std::string more = gist(result), lead = padded(coloured(standing(result), pen) + " ", 6);
  return wrapped(lead, name + (more.empty() ? "" : " — " + more), 6);
}

std::string terminal_rest(const Run& run, std::size_t listed, Pen pen) {
  const bool several = run.scenarios.size() > 1;
  std::string text;
  for (std::size_t i = listed; several && i < run.scenarios.size(); ++i)
    text += scenario_line(run.scenarios[i].scenario.name, run.scenarios[i], pen);
  for (const Result& result : run.scenarios) {
    const bool measured = run.comparison && result.error.empty() && result.verdict != Verdict::inconclusive;
    if (measured || (several && is_settled(result))) continue;
    text += (several ? "\n" : "") + heading(result, pen) + drills(result, pen) + findings(result, pen) +
            closing(result, pen);
  }
  if (run.comparison) text += "\n" + table(run, pen);
  return text + "\n" + wrapped(coloured(standing(run), pen) + " ", tally(run), 2);
}

std::string terminal_report(const Run& run, bool colour) { return terminal_rest(run, 0, Pen{colour}); }

}  // namespace stopdrill
