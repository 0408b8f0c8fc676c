#pragma once

#include "history/history.hpp"
#include "scenario/scenario.hpp"

namespace stopdrill {

/// What the drills of one scenario recorded: the judge's input.
struct Recording {
  Scenario scenario;
  std::vector<History> drills;
  Duration took{};
  std::string error;                   ///< Why it could not run, or was cut short.
  std::vector<std::string> error_log;  ///< The last output of the program concerned.
};

/// Why a request that went wrong is not the target's fault. judge/excuses.cpp has the rules.
BOOST_DEFINE_ENUM_CLASS(Excuse, refused, closing_race, queued_after_stop, our_queue, unfinished,
                        without_signal)

/// The excuse in everyday words, for one request or for several: `sent after the signal and never read`.
std::string describe(Excuse excuse);

/// What the judge decided about one piece of work.
struct Ruling {
  Outcome outcome = Outcome::timeout;  ///< `Work::ending`, after comparison with the baseline.
  bool lost = false;                   ///< It went wrong, and counts against the target.
  std::optional<Excuse> excuse;
};

struct JudgedWork : Ruling, Work {};

/// What the judge decided about one drill. `unproved`: it shows no fault, but is no proof either.
BOOST_DEFINE_ENUM_CLASS(Mark, ok, unproved, warn, fail)

/// A copy of a history, with what the judge made of it.
struct JudgedDrill : DrillRecord {
  Mark mark = Mark::unproved;
  std::string summary;                  ///< `8 in flight: 8 empty reply (curl 52)`
  std::optional<Duration> drain_shown;  ///< Set if this drill is proof enough for a pass.
  std::vector<JudgedWork> requests;

  int in_flight() const;
  /// How many requests ended in each way once the drain had begun, leaving out outcomes with none.
  std::vector<std::pair<Outcome, int>> outcomes() const;
};

BOOST_DEFINE_ENUM_CLASS(Severity, warning, error)

/// One cause, however many drills and repeats showed it.
struct Finding {
  FindingId id{};
  Severity severity = Severity::error;  ///< After --strict and --allow.
  std::vector<DrillName> drills;
  std::size_t drill_index = 0;  ///< The index in `Result::drills` of the history that the text describes.
  int repeats = 1;              ///< How many repeats showed it.
  std::string message;          ///< One sentence.
  std::vector<std::string> evidence;
  Runtime runtime = Runtime::unknown;  ///< The runtime that `cause` and `fix` are written for.
  std::string cause;
  std::string fix;
};

/// The judge's assessment of a recording, with a copy of what was recorded.
struct Result {
  Scenario scenario;
  std::vector<JudgedDrill> drills;
  Duration took{};
  std::string error;
  std::vector<std::string> error_log;

  Verdict verdict = Verdict::inconclusive;  ///< As observed: the worst of its repeats.
  std::string reason;  ///< For a pass, what was proved and what not. If inconclusive, why, and what to try.
  std::optional<Duration> drain_shown;
  std::vector<Finding> findings;   ///< Errors first.
  std::vector<std::string> notes;  ///< What was modelled, a redirect, how often a POST was sent.
  std::vector<std::string> unmet;  ///< Each part of `expect` that did not hold.
  Verdict final_verdict = Verdict::inconclusive;  ///< The verdict after `expect`.
};

/// One invocation: what every report is made from.
struct Run {
  std::string version;
  std::string started;  ///< ISO 8601, UTC.
  Duration took{};
  bool comparison = false;
  std::optional<Signal> interrupted;
  Verdict verdict = Verdict::inconclusive;  ///< The worst `final_verdict`; never a pass if interrupted.
  std::vector<Result> scenarios;

  std::string folder;                  ///< Where stopdrill ran. Older reports lack this and the next two.
  std::vector<std::string> files;      ///< The scenario files and folders, as they were typed.
  std::vector<std::string> arguments;  ///< The other options but those of reports, then `--` and the command.
};

}  // namespace stopdrill
