#pragma once

#include "judge/causes_facts.hpp"

// Each rule knows one kind of cause, and names it only if the facts show it.
namespace stopdrill {

/// The names of the sections in advice/causes/ that describe a cause; empty if a rule does not apply. An
/// empty name is skipped, so that a rule can add a section only in some cases.
using Cause = std::vector<std::string>;

using CauseRule = Cause (*)(const FindingFacts&);

// The first rule that names a cause wins. The lists are tried in this order.

/// Which signal came, when, and to which process.
std::vector<CauseRule> signal_rules();
/// What delayed the exit, made it abnormal, or was left behind.
std::vector<CauseRule> exit_rules();
/// How a target that got the signal, and was not killed, lost its work.
std::vector<CauseRule> loss_rules();

/// A cause whose fix is to end the endless streams.
Cause with_fix_for_streams(const FindingFacts& facts, const std::string& name);

/// Sets the finding's `cause`, `fix` and `runtime`.
void write_cause(const FindingFacts& facts, const Cause& cause, Finding& finding);

/// Gives a finding its cause and its fix. A cause is named only if the histories show it. Otherwise the text
/// says that it is not established, and lists the candidates.
void diagnose(const Result& result, Finding& finding);

}  // namespace stopdrill
