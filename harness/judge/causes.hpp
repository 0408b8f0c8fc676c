#pragma once

#include "history/result.hpp"

namespace stopdrill {

/// Gives a finding its cause and fix: what the process tree shows, or else the usual one for its runtime.
void diagnose(const Result& result, Finding& finding);

}  // namespace stopdrill
