#pragma once

#include "report/lanes.hpp"

namespace stopdrill {

/// HTML for every request of a drill against its signal, listener, exit and log. It needs `style.css`.
std::string waterfall(const JudgedDrill& history, Window window);

}  // namespace stopdrill
