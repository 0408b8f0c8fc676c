#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace stopdrill {

/// A user's regular expression, in Perl syntax. Cheap to copy.
class Pattern {
 public:
  /// Throws a bad-input Error that says what is wrong with it.
  explicit Pattern(const std::string& source);

  bool captures() const;

  /// Searches anywhere in the text. Gives the first group that matched, or "" if there is none.
  std::optional<std::string> find(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace stopdrill
