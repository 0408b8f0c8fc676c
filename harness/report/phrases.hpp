#pragma once

#include "history/result.hpp"
#include "report/layout.hpp"

// The words that the reports share. They may quote the target, so each format must still escape them.
namespace stopdrill {

/// `+12 ms`, `-1.5 s`
std::string offset(Duration since_signal);

/// `exit 0`, `exited on SIGTERM`, `killed`
std::string ending(const Exit& exit);

/// `handler`, with whatever tells it from the scenario's other drills: `handler INT at 50 ms`.
std::string label_of(const Scenario& scenario, const DrillSpec& spec);

/// What the label means, to follow "tested with": `requests in their handlers, held for longer`.
std::string explanation_of(const DrillSpec& spec);

enum class Status { pass, fail, inconclusive, error, interrupted, compared };

/// The verdict after `expect`, or what prevented one.
Status status_of(const Result& result);
Status status_of(const Run& run);

/// How a status or a mark is shown.
struct Look {
  const char* word;
  Style style;
  const char* icon = "";
};

Look look_of(Status status);
Look look_of(Mark mark);

/// `dropped, crashed`, or `fail, as expected: dropped`.
std::string short_result(const Result& result);

/// `GET /slow on 127.0.0.1:8080, through nginx`
std::string what_was_tested(const Result& result);

/// What follows the run's status: `in 1.2 s: 8 passed, 1 failed`.
std::string totals(const Run& run);

/// `dropped`, `slow-exit (warning)`
std::string title(const Finding& finding);

/// A finding's evidence, how often it showed, its cause and its fix: a paragraph each.
std::vector<std::string> details_of(const Result& result, const Finding& finding);

/// The error, the reason for the verdict, what `expect` missed, and the notes: a paragraph each.
std::vector<std::string> remarks_on(const Result& result);

}  // namespace stopdrill
