#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace stopdrill {

using Duration = std::chrono::microseconds;
using namespace std::chrono_literals;

/// Reads `250ms`, `1.5s` or `1m30s`, in any letter case. A bare number other than 0 is refused.
std::optional<Duration> parse_duration(std::string_view text);

/// Rounded for a reader: `0.4 ms`, `12 ms`, `1.5 s`.
std::string show(Duration duration);

/// Exact, and as an option takes it: `1500ms`, `2s`.
std::string spell(Duration duration);

}  // namespace stopdrill
