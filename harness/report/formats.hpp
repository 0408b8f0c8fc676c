#pragma once

#include <string>
#include <string_view>

#include "history/result.hpp"

// Each report, as a pure function of a run whose secrets are masked.
namespace stopdrill {

/// Wrapped at 80 columns.
std::string terminal_report(const Run& run, bool colour);

std::string json_report(const Run& run);
std::string junit_report(const Run& run);
std::string markdown_report(const Run& run);
std::string html_report(const Run& run);

/// A shell script for the first failure. It also looks for programs in `home`, stopdrill's own folder.
std::string repro_script(const Run& run, const std::string& home);

/// The inverse of `json_report`. Throws a bad-input Error if this is not a report that we can read.
Run read_json_report(std::string_view text);

}  // namespace stopdrill
