#include "text/placeholders.hpp"

namespace stopdrill {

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

std::string fill_placeholder(std::string_view text, std::string_view name, const std::string& value) {
  return fill_placeholders(
      text, [&](std::string_view found) { return found == name ? std::optional(value) : std::nullopt; });
}

}  // namespace stopdrill
