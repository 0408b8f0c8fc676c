#include "report/shell.hpp"

#include <fmt/format.h>

#include "report/masking/secrets.hpp"
#include "text/placeholders.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view in_names = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";

/// What stands between `open` and `close` at the start of `text`, if it is made of `allowed`.
std::optional<std::string> enclosed(std::string_view text, std::string_view open, std::string_view allowed,
                                    char close) {
  if (!text.starts_with(open)) return {};
  const auto end = text.find_first_not_of(allowed, open.size());
  if (end == text.npos || text[end] != close) return {};
  return std::string(text.substr(open.size(), end - open.size()));
}

bool is_plain(unsigned char c) {
  return std::isalnum(c) ||
         std::string_view("_-./:,@%+").find(static_cast<char>(c)) != std::string_view::npos;
}

}  // namespace

std::string Shell::word(std::string_view text) {
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  const bool harmless = printable(text) == text;
  std::string quoted;
  while (!text.empty()) {
    std::size_t length = 1;
    const auto byte = static_cast<unsigned char>(text[0]);
    const auto secret = enclosed(text, mask_opening, in_names, ']');
    const auto variable =
        text.starts_with('{') ? variable_in(text.substr(1, text.find('}') - 1)) : std::nullopt;
    if (variable) variables.insert(*variable);
    if (secret && is_variable(*secret)) {
      secrets.insert(*secret);
      quoted += "${" + *secret + "}";
      length = text.find(']') + 1;
    } else if (variable && resolves) {
      quoted += "${" + *variable + "}";
      length = std::min(variable_placeholder(*variable).size(), text.size());
    } else if (const auto port = enclosed(text, "{port", digits, '}'); port && resolves) {
      // Even steps: Linux keeps ports of the other parity for outgoing connections.
      quoted += port->empty() ? "${port}"
                              : fmt::format("$((port + {}))", 2 * std::atoi(port->substr(0, 4).c_str()));
      length = text.find('}') + 1;
    } else if (resolves && (text.starts_with("{tmp}") || text.starts_with("{n}"))) {
      quoted += text[1] == 'n' ? "$$" : "${tmp}";
      length = text.find('}') + 1;
    } else if (!harmless && byte != '\n' && (byte < ' ' || byte > '~')) {
      quoted += fmt::format("$(printf '\\{:03o}')", byte);
    } else {
      if (std::string_view("\"$`\\").find(text[0]) != text.npos) quoted += '\\';
      quoted += text[0];
    }
    text.remove_prefix(length);
  }
  return '"' + quoted + '"';
}

std::string Shell::words(const std::vector<std::string>& texts) {
  std::string line;
  for (const std::string& text : texts) line += " " + word(text);
  return line;
}

}  // namespace stopdrill
