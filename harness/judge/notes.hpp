#pragma once

#include "history/result.hpp"

namespace stopdrill {

/// What a reader must know to weigh the verdict: what was modelled, what was sent, what was not seen.
std::vector<std::string> notes_on(const Result& result);

}  // namespace stopdrill
