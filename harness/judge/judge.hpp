#pragma once

#include "history/result.hpp"

namespace stopdrill {

/// Assesses what the drills of a scenario recorded. It gives the same for the same data.
Result judge(const Recording& recording);

}  // namespace stopdrill
