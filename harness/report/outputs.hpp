#pragma once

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

}  // namespace stopdrill
