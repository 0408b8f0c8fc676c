#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <utility>

namespace stopdrill::target {

/// Writes one line at once, so that it survives any ending and does not mix with another process's.
template <class... Args>
void log(fmt::format_string<Args...> format, Args&&... args) {
  std::fputs((fmt::format(format, std::forward<Args>(args)...) + '\n').c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace stopdrill::target
