#pragma once

#include "history/history.hpp"
#include "scenario/scenario.hpp"

namespace stopdrill {

BOOST_DEFINE_ENUM_CLASS(Severity, warning, error)

/// One cause, however many drills and repeats showed it.
struct Finding {
  FindingId id{};
  Severity severity = Severity::error;  ///< After --strict and --allow.
  std::vector<Drill> drills;
  std::size_t witness = 0;  ///< The index in `Result::drills` of the history that the text describes.
  int repeats = 1;          ///< How many repeats showed it.
  std::string message;      ///< One sentence.
  std::vector<std::string> evidence;
  Runtime runtime = Runtime::unknown;  ///< Whose `cause` and `fix` these are.
  std::string cause;
  std::string fix;
};

/// All that is known of one scenario.
struct Result {
  Scenario scenario;
  std::vector<History> drills;
  Duration took{};
  std::string error;                   ///< Why it could not run, or was cut short.
  std::vector<std::string> error_log;  ///< The last output of the program concerned.

  // The judge's.
  Verdict verdict = Verdict::inconclusive;  ///< As observed: the worst of its repeats.
  std::string reason;  ///< For a pass, the drain shown; if inconclusive, why, and what would settle it.
  std::optional<Duration> drain_shown;
  std::vector<Finding> findings;         ///< Errors first.
  std::vector<std::string> notes;        ///< What was modelled, a redirect, how often a POST was sent.
  std::vector<std::string> unmet;        ///< Each part of `expect` that did not hold.
  Verdict gate = Verdict::inconclusive;  ///< The verdict after `expect`.
};

/// One invocation: what every report is made from.
struct Run {
  std::string version;
  std::string started;  ///< ISO 8601, UTC.
  Duration took{};
  bool comparison = false;
  std::optional<Signal> interrupted;
  Verdict verdict = Verdict::inconclusive;  ///< The worst `gate`; never a pass if interrupted.
  std::vector<Result> scenarios;
};

}  // namespace stopdrill
