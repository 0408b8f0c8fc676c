#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "scenario/value.hpp"

namespace stopdrill {

struct Variables {
  /// Compose also reads `$NAME`, and takes any `$$` for `$`. A scenario leaves those to its hooks' shell.
  bool compose = false;
  std::function<std::optional<std::string>(const std::string& name)> find;
  /// What stands for a variable that is unset and has no default. It may throw.
  std::function<std::string(const std::string& name)> unset;
};

std::optional<std::string> from_environment(const std::string& name);

/// Replaces `${NAME}` and `${NAME:-DEFAULT}`, and the shell's other forms with `-`, `+` and `?`, in every
/// text of the value. `$${NAME}` gives `${NAME}`. What a variable holds is never read as YAML.
void substitute(Value& value, const Variables& variables);

}  // namespace stopdrill
