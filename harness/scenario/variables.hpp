#pragma once

#include <functional>

#include "scenario/scenario.hpp"
#include "scenario/value.hpp"

namespace stopdrill {

struct SubstitutionRules {
  /// Compose also reads `$NAME`, and reads any `$$` as `$`. A scenario leaves those to its hooks' shell.
  bool compose = false;
  std::function<std::optional<std::string>(const std::string& name)> find;
  /// The text to use for a variable that is unset and has no default. It may throw.
  std::function<std::string(const std::string& name)> unset;
  /// Writes the placeholder `{env:NAME}` in place of a value, since a shell will read the text.
  bool by_name = false;
};

std::optional<std::string> from_environment(const std::string& name);

/// Replaces `${NAME}` and `${NAME:-DEFAULT}`, and the shell's other forms with `-`, `+` and `?`, in every
/// text of the value. `$${NAME}` gives `${NAME}`. What a variable holds is never read as YAML.
std::vector<Substitution> substitute(Value& value, const SubstitutionRules& rules);

/// Records that `size` bytes of `text`, from `at` on, are the value of a variable.
Substitution substitution_in(std::string_view text, std::size_t at, std::size_t size, std::string name);

}  // namespace stopdrill
