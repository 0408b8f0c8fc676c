#pragma once

#include <string>

#include "history/result.hpp"

namespace stopdrill {

/// Where each report goes: a path, `-` for standard output, or nowhere if empty.
struct Outputs {
  std::string json;
  std::string junit;
  std::string markdown;
  std::string html;
  std::string repro;
  bool verbose = false;  ///< Whether the terminal and Markdown reports show every drill.

  bool any() const;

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
