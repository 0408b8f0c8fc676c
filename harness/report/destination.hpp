#pragma once

#include <string>
#include <string_view>

// Where text goes: `-` for standard output, a file, or a device or pipe.
namespace stopdrill {

/// Whether a line there can be erased and drawn again.
bool is_terminal(int descriptor);
bool takes_colour(int descriptor);

bool is_stdout(const std::string& path);

/// Throws std::system_error unless `write_whole` could write there now. Changes nothing.
void check_writable(const std::string& path);

/// Replaces a file in one step, so that it is never seen in part. Throws std::system_error.
void write_whole(const std::string& path, std::string_view text, bool executable);

/// Returns false and sets errno if it could not write it all. A closed pipe raises no signal.
bool write_all(int descriptor, std::string_view text);

}  // namespace stopdrill
