#pragma once

#include <map>
#include <string>
#include <vector>

#include "history/result.hpp"

// What stopdrill knows about findings, programs and causes. Each function reads its files when it
// is first called, and may be called from any thread. docs/advice.md describes the files and their keys.
namespace stopdrill {

/// The candidates for a finding's cause on one runtime, and what to do about it.
struct Advice {
  Runtime runtime = Runtime::unknown;
  std::string cause;
  std::string fix;
};

struct FindingEntry {
  Severity severity = Severity::error;
  std::string meaning;
  std::string explanation;
  bool cause_is_certain = false;
  bool shows_servers = false;
  std::map<Runtime, Advice> advice;  ///< It always has `Runtime::unknown`, the advice for any runtime.
};

const FindingEntry& entry(FindingId id);

/// The advice for this runtime if there is any, otherwise that for its language, otherwise the general one.
const Advice& advice(FindingId id, Runtime runtime);

/// How one server, queue worker, wrapper or standard library stops.
struct KnownProgram {
  Runtime runtime{};
  Runtime language = Runtime::unknown;
  std::vector<std::string> commands;
  std::string banner;
  std::vector<Signal> fast_signals;
  std::optional<Signal> restarts_on;
  std::map<std::string, std::string> fixes;  ///< By the key that `CauseText::program_fix` names.
  std::map<FindingId, Advice> advice;        ///< An empty cause stands for the finding's general one.

  bool runs_as(const Process& process) const;
  bool has_banner_in(const std::vector<LogLine>& log) const;
};

const std::vector<KnownProgram>& known_programs();

/// Null if it has no file.
const KnownProgram* known_program(Runtime runtime);

/// A part of what a report says about a cause. Any field may be empty, and the figures are not yet filled in.
struct CauseText {
  std::string cause;
  std::string fix;
  std::optional<FindingId> fix_like;
  std::optional<Runtime> fix_runtime;  ///< For `fix_like`, if it is not the runtime of the target.
  std::string program_fix;
};

/// By the name that the rules use.
const std::map<std::string, CauseText>& cause_texts();

}  // namespace stopdrill
