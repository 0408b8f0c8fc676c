#pragma once

#include "history/result.hpp"

namespace stopdrill {

/// What a reader must know beside the verdict: how the target was stopped, what was sent, what was not
/// tested.
std::vector<std::string> notes_on(const Result& result);

}  // namespace stopdrill
