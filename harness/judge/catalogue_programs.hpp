#pragma once

#include <span>

#include "judge/catalogue.hpp"

namespace stopdrill {

/// One program's advice on a finding. An empty cause stands for the general one.
struct ProgramAdvice {
  std::vector<FindingId> findings;
  std::string_view cause;
  std::string_view fix;
};

/// How one server, queue worker or standard library stops. Each text is whole sentences, or empty.
struct KnownProgram {
  Runtime runtime{};
  Runtime language = Runtime::unknown;     ///< Whose advice fits where it has none of its own.
  std::vector<std::string_view> commands;  ///< Its name in `ps`, without a version.
  std::string_view banner;                 ///< Part of a line that it logs as it starts.

  std::vector<Signal> fast_signals;   ///< By default it cuts its work on these.
  std::optional<Signal> restarts_on;  ///< The one of them after which it goes on running.
  std::string_view graceful_stop;     ///< What to do instead.
  std::string_view deadline;          ///< Where the drain's deadline is set.
  std::string_view streams;           ///< Where to end endless streams.
  std::string_view reload;            ///< How to reload without a loss.
  std::vector<ProgramAdvice> advice;

  bool runs_as(const Process& process) const;
  bool has_banner_in(const std::vector<LogLine>& log) const;
};

std::span<const KnownProgram> known_programs();

/// Null if it has no row.
const KnownProgram* known_program(Runtime runtime);

}  // namespace stopdrill
