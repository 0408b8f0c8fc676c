#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace stopdrill {

/// Quotes text for a POSIX shell, and remembers which variables that needs.
struct Shell {
  /// Whether `{port}`, `{tmp}`, `{n}` and `{env:NAME}` become the script's own values.
  bool resolves = false;
  bool only_utf8 = false;  ///< Whether invalid bytes are replaced, as they are in a saved report.
  std::set<std::string> secrets;
  std::set<std::string> variables;  ///< Those of `{env:NAME}`, which may be empty.

  /// One word, in which a mask reads its variable and nothing else is expanded.
  std::string word(std::string_view text);
  std::string words(const std::vector<std::string>& texts);

 private:
  std::string expansion_of(const std::string& token);
};

}  // namespace stopdrill
