#pragma once

#include <string>
#include <string_view>

namespace stopdrill {

/// `1 request`, `8 requests`.
inline std::string count_of(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace stopdrill
