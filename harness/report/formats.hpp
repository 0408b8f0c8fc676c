#pragma once

#include "history/result.hpp"
#include "report/layout.hpp"

// Each report, as a pure function of a run whose secrets are masked.
namespace stopdrill {

/// Wrapped at 80 columns. It leaves out the lines of the first `listed` scenarios, which are printed already.
std::string terminal_report(const Run& run, bool verbose, Painter paint = {}, std::size_t listed = 0);

/// The line of one of several scenarios.
std::string scenario_line(const Result& result, Painter paint);

std::string json_report(const Run& run);
std::string junit_report(const Run& run);
std::string markdown_report(const Run& run, bool verbose);
std::string html_report(const Run& run);

/// A shell script for the first failure. It also looks for programs in `home`, stopdrill's own folder.
std::string repro_script(const Run& run, std::string home);

/// The inverse of `json_report`. Throws a bad-input Error if this is not a report that we can read.
Run read_json_report(std::string_view text);

}  // namespace stopdrill
