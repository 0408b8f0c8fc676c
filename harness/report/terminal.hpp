#pragma once

#include "history/result.hpp"
#include "report/layout.hpp"

// The parts of the terminal report, for a console that prints it as the run goes.
namespace stopdrill {

/// One of several scenarios, in a line. Only `name` is the user's text, so `result` need not be masked.
std::string scenario_line(const std::string& name, const Result& result, Pen pen);

/// The whole report but for the lines of the first `listed` scenarios.
std::string terminal_rest(const Run& run, std::size_t listed, Pen pen);

}  // namespace stopdrill
