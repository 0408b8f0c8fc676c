#pragma once

#include <string>
#include <string_view>

namespace stopdrill {

/// One line of valid UTF-8 that cannot control a terminal: escape sequences are removed, and other
/// control characters and invalid bytes are replaced.
std::string printable(std::string_view text);

}  // namespace stopdrill
