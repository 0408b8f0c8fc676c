#pragma once

#include "history/result.hpp"

namespace stopdrill {

/// Gives a finding its cause and its fix. A cause is named only if the histories show it. Otherwise the text
/// says that it is not established, and lists the candidates.
void diagnose(const Result& result, Finding& finding);

}  // namespace stopdrill
