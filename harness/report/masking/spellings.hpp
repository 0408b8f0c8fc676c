#pragma once

#include <string>
#include <vector>

namespace stopdrill {

/// The ways in which a program may write a value to its log: as it is, URL-encoded or decoded, JSON-escaped,
/// or a line at a time. Some may be the same.
std::vector<std::string> spellings_of(const std::string& value);

}  // namespace stopdrill
