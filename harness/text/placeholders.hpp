#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace stopdrill {

using Lookup = std::function<std::optional<std::string>(std::string_view name)>;

/// Replaces each `{name}` that `lookup` knows. Other braces, and a shell's `${name}`, are left alone.
std::string fill_placeholders(std::string_view text, const Lookup& lookup);

/// The same for one name.
std::string fill_placeholder(std::string_view text, std::string_view name, const std::string& value);

}  // namespace stopdrill
