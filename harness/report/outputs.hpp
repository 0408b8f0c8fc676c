#pragma once

#include <string>
#include <string_view>

#include "history/result.hpp"

namespace stopdrill {

/// The reports that the user asked for.
struct Outputs {
  struct Report {
    std::string format;  ///< The name of its option, such as `json`.
    std::string path;    ///< `-` is standard output.
  };

  std::vector<Report> reports;
  bool verbose = false;  ///< Whether the terminal and Markdown reports show every drill.

  /// Whether a report goes to standard output, under any name.
  bool takes_stdout() const;

  /// For before the run. Throws a bad-input Error for a path that cannot be written, a folder, or two
  /// reports on one path. It leaves nothing behind.
  void check() const;

  /// Writes each report of a run whose secrets are masked. A file is replaced whole or not at all.
  /// Tries them all, then throws a cannot-run Error that names those that failed.
  void write(const Run& run) const;
};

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
