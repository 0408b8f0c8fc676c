#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stopdrill {

/// Splits a command at spaces, with a shell's quotes and backslashes and none of its expansions. Throws a
/// bad-input Error for an open quote, or an operator that only a shell could carry out.
std::vector<std::string> split_words(std::string_view line);

}  // namespace stopdrill
