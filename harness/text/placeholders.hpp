#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stopdrill {

using Lookup = std::function<std::optional<std::string>(std::string_view name)>;

/// Replaces each `{name}` that `lookup` knows. Other braces, and a shell's `${name}`, are left alone.
std::string fill_placeholders(std::string_view text, const Lookup& lookup);

/// Whether a shell could have a variable of this name.
bool is_variable(std::string_view name);
/// `{env:NAME}`, which in a hook stands for the value of one of stopdrill's environment variables.
std::string variable_placeholder(std::string_view variable);
/// The variable that a placeholder's name stands for, if any.
std::optional<std::string> variable_in(std::string_view placeholder);

/// As `fill_placeholders`, for one name.
std::string fill_placeholder(std::string_view text, std::string_view name, const std::string& value);

/// Fills the placeholders of a command's words. In `sh -c TEXT` no value is written into TEXT: each becomes
/// a further argument, and TEXT reads it from a variable, so the shell never takes it for code.
std::vector<std::string> fill_command(std::vector<std::string> command, const Lookup& lookup);

}  // namespace stopdrill
