#include "report/shell.hpp"

#include <fmt/format.h>

#include <boost/nowide/utf/convert.hpp>

#include "report/masking/secrets.hpp"
#include "text/pattern.hpp"
#include "text/placeholders.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

bool is_plain(unsigned char c) {
  return std::isalnum(c) ||
         std::string_view("_-./:,@%+").find(static_cast<char>(c)) != std::string_view::npos;
}

}  // namespace

std::string Shell::expansion_of(const std::string& token) {
  const std::string inside = token.substr(1, token.size() - 2);
  if (token.starts_with(mask_opening))
    return "${" + *secrets.insert(inside.substr(inside.find(':') + 1)).first + "}";
  const auto variable = variable_in(inside);
  if (variable) variables.insert(*variable);
  if (!resolves) return token;
  if (variable) return "${" + *variable + "}";
  if (token == "{n}") return "$$";
  if (token == "{tmp}" || token == "{port}") return "$" + token;
  // Even steps, because Linux keeps ports of the other parity for outgoing connections.
  return fmt::format("$((port + {}))", 2 * std::stoi(token.substr(token.find_first_of("0123456789"))));
}

std::string Shell::word(std::string_view text) {
  static const Pattern mask_or_placeholder(
      R"(\A(\[secret:(?!\d)\w+\]|\{(?:env:(?!\d)\w+|port\d{0,2}|tmp|n)\}))");
  static const Pattern several(R"(\A\[secret:((?!\d)\w+) \.\.\.\]\z)");
  // Without quotes, so that the shell splits the value into words again.
  if (const auto name = several.find(text)) return "$" + *secrets.insert(*name).first;
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  const std::string valid = boost::nowide::utf::convert_string<char>(text.begin(), text.end());
  if (only_utf8) text = valid;
  const bool is_printable = printable(text) == text;
  std::string quoted;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    const auto token = mask_or_placeholder.find(text);
    if (token)
      quoted += expansion_of(*token);
    else if (byte == '!')
      quoted += R"("'!'")";  // An interactive bash expands it between double quotes.
    else if (!is_printable && byte != '\n' && (byte < ' ' || byte > '~'))
      quoted += fmt::format("$(printf '\\{:03o}')", byte);
    else
      quoted.append(std::string_view("\"$`\\").find(text[0]) != text.npos ? "\\" : "") += text[0];
    text.remove_prefix(token ? token->size() : 1);
  }
  return '"' + quoted + '"';
}

std::string Shell::words(const std::vector<std::string>& texts) {
  std::string line;
  for (const std::string& text : texts) line += " " + word(text);
  return line;
}

}  // namespace stopdrill
