#pragma once

#include "history/result.hpp"

namespace stopdrill {

/// Assesses what the drills of a scenario recorded. The same recording always gives the same result.
Result judge(const Recording& recording);

}  // namespace stopdrill
