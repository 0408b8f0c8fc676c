#include "text/placeholders.hpp"

#include <algorithm>
#include <cctype>

namespace stopdrill {

constexpr std::string_view variable_prefix = "env:";

std::string fill_placeholders(std::string_view text, const Lookup& lookup) {
  std::string filled;
  std::size_t copied = 0;
  for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{', open + 1)) {
    const std::size_t close = text.find_first_of("{}", open + 1);
    if (close == std::string_view::npos) break;
    if (text[close] != '}' || (open > 0 && text[open - 1] == '$')) continue;
    if (const auto value = lookup(text.substr(open + 1, close - open - 1))) {
      filled.append(text.substr(copied, open - copied)).append(*value);
      copied = close + 1;
    }
  }
  return filled.append(text.substr(copied));
}

bool is_variable(std::string_view name) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  return !name.empty() && std::ranges::all_of(name, in_name) && !std::isdigit(name.front());
}

std::string variable_placeholder(std::string_view variable) {
  return std::string("{").append(variable_prefix).append(variable).append("}");
}

std::optional<std::string> variable_in(std::string_view placeholder) {
  if (!placeholder.starts_with(variable_prefix)) return {};
  placeholder.remove_prefix(variable_prefix.size());
  return is_variable(placeholder) ? std::optional<std::string>(placeholder) : std::nullopt;
}

std::string fill_placeholder(std::string_view text, std::string_view name, const std::string& value) {
  return fill_placeholders(
      text, [&](std::string_view found) { return found == name ? std::optional(value) : std::nullopt; });
}

}  // namespace stopdrill
