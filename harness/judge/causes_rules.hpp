#pragma once

#include <span>

#include "judge/causes_clues.hpp"

// Each rule knows one cause, and names it only if the clues show it.
namespace stopdrill {

struct Cause {
  std::string text;
  std::string fix;                   ///< Empty for the catalogue's.
  Runtime whose = Runtime::unknown;  ///< Set if `fix` is for one runtime only.
};

using CauseRule = std::optional<Cause> (*)(const Clues&);

/// The catalogue's advice on `id` for the program that is running.
const Advice& advice_for(const Clues& clues, FindingId id);

/// A cause that has the same fix as the finding `id`.
Cause fixed_like(const Clues& clues, FindingId id, std::string text);

/// What is known, followed by the catalogue's candidates for the reason.
Cause with_candidates(const Clues& clues, const std::string& known);

/// Adds to the fix how this program does it, if we know that.
Cause with_setting(const Clues& clues, std::string_view KnownProgram::*setting, Cause cause);

/// A cause whose fix is to end the endless streams.
Cause end_the_streams(const Clues& clues, std::string text);

// In each list, and from list to list, the first rule that names a cause wins.

/// Which signal came, when, and to which process.
std::span<const CauseRule> signal_rules();
/// What delayed the exit, or made it abnormal.
std::span<const CauseRule> exit_rules();
/// How the target lost its work.
std::span<const CauseRule> loss_rules();

}  // namespace stopdrill
