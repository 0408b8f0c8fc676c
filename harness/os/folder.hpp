#pragma once

#include <string>

namespace stopdrill {

/// Sixteen random hexadecimal digits.
std::string random_name();

/// Removes a folder and all in it, read-only parts too, as far as we may.
void remove_folder(const std::string& path) noexcept;

}  // namespace stopdrill
