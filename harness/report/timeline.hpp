#pragma once

#include "report/lanes.hpp"
#include "report/layout.hpp"

namespace stopdrill {

/// A drill drawn in characters, to scale. Timelines with the same window line up. Empty if it had no signal.
std::string timeline(const JudgedDrill& history, const Window& window, Pen pen);

}  // namespace stopdrill
