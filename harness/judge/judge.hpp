#pragma once

#include "history/result.hpp"

namespace stopdrill {

/// Fills the judge's fields of a result and its histories, from the rest. It touches nothing else, and gives
/// the same for the same data.
void judge(Result& result);

}  // namespace stopdrill
