#pragma once

#include "history/result.hpp"

// Which parts of a result the reports show. It is decided here, so that all formats agree.
namespace stopdrill {

/// One drill, over all its attempts and repeats.
struct DrillRow {
  std::string label;
  std::vector<const JudgedDrill*> attempts;
  const JudgedDrill* drill = nullptr;  ///< The worst repeat.
  std::string summary;                 ///< What happened in it, and in how many repeats.
  Duration took{};
};

/// In the order of `DrillName`, with each control or second run after the drill that it confirms.
std::vector<DrillRow> drill_rows(const Result& result);

/// What the terminal and Markdown reports show of one scenario, besides its findings.
struct Section {
  std::vector<std::string> remarks;  ///< A paragraph each.
  std::vector<DrillRow> rows;
  std::vector<const JudgedDrill*> timelines;
};

/// Unless it is `verbose`, it has only the drills that explain a failure or an inconclusive verdict.
Section section_of(const Result& result, bool verbose);

/// Whether the scenario gets a section. Otherwise it has only a line in the run's list or table.
bool has_section(const Run& run, const Result& result, bool verbose);

/// Whether it is a control or a second run.
bool is_confirmation(const DrillSpec& spec);

/// The drill that best shows work across the signal. Null if no drill sent a signal.
const JudgedDrill* main_drill(const Result& result);

/// The drill that the first finding describes, or else the main drill.
const JudgedDrill* key_drill(const Result& result);

/// The target's last lines of output, after an error or a failure.
std::vector<std::string> last_lines(const Result& result);

}  // namespace stopdrill
