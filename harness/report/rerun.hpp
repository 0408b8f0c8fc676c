#pragma once

#include "history/result.hpp"
#include "report/shell.hpp"

// What a report needs so that someone can repeat a run, also on another machine.
namespace stopdrill {

/// Indented shell lines that repeat one scenario, or all of several if `result` is null. Empty if unknown.
std::string rerun_command(const Run& run, const Result* result);

/// Writes `replacement` wherever a path in `text` starts with the folder where stopdrill ran.
void replace_folder(std::string& text, const Run& run, const std::string& replacement = ".");

/// The scenario with its paths in that folder made relative. `here` stands for the folder in paths that are
/// used from another one.
Scenario with_relative_paths(Scenario scenario, const Run& run, const std::string& here);

/// Whether the scenario can be repeated only by reading its file or its manifest again.
bool needs_its_files(const Scenario& scenario);

/// The `stopdrill run` that repeats a scenario.
std::string stopdrill_command(const Scenario& scenario, Shell& shell);

/// How one curl and one kill can reproduce a failure.
struct CurlPlan {
  const JudgedDrill* drill = nullptr;
  const JudgedWork* work = nullptr;  ///< The request to lose; none if the target fails with no traffic.
  Duration start{};                  ///< When to send it, from the signal: before it, if negative.
  Duration hold{};                   ///< For a withheld body, how long after `start` its last byte follows.
};

/// None if the failure needs more: a container, a service, a connection kept open, exact timing.
std::optional<CurlPlan> curl_plan_for(const Result& result);

}  // namespace stopdrill
