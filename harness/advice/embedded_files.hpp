#pragma once

#include <string_view>
#include <vector>

// The files of this folder that are built into the program. Paths start here: `findings/killed.txt`.
namespace stopdrill {

/// Throws if there is no such file.
std::string_view embedded_file(std::string_view path);

/// The paths that start with `folder`, in alphabetical order.
std::vector<std::string_view> embedded_files_in(std::string_view folder);

}  // namespace stopdrill
