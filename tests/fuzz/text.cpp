// Properties of the parsers that take a whole text.
#include <algorithm>
#include <cctype>

#include "fuzz/properties.hpp"
#include "text/duration.hpp"
#include "text/placeholders.hpp"
#include "text/printable.hpp"

namespace stopdrill::fuzz {
namespace {

/// Decodes by the table of RFC 3629, so that it shares nothing with the code under test.
std::optional<std::u32string> code_points(std::string_view text) {
  constexpr char32_t least[] = {0, 0x80, 0x800, 0x10000};
  std::u32string points;
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if ((lead >= 0x80 && lead < 0xc0) || lead > 0xf4) return std::nullopt;
    const int more = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    char32_t point = more == 0 ? lead : lead & (0x3f >> more);
    for (int i = 0; i < more; ++i) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return std::nullopt;
      point = point << 6 | (text[at++] & 0x3f);
    }
    if (point < least[more] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) return std::nullopt;
    points += point;
  }
  return points;
}

bool is_control(char32_t point) { return point < 0x20 || (point >= 0x7f && point < 0xa0); }

}  // namespace

void duration(std::string_view input) {
  const auto read = parse_duration(input);
  std::string upper(input);
  for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  require(parse_duration(upper) == read, "letter case makes no difference");
  if (!read) return;
  require(*read >= 0s, "a duration is not negative");
  require(*read == 0s || upper.find_first_of("HMS") != upper.npos, "only zero needs no unit");
  require(parse_duration(spell(*read)) == read, "what is spelt reads back exactly");
  if (*read > 24h) return;
  const auto shown = parse_duration(show(*read));
  require(shown && std::chrono::abs(*shown - *read) <= 50ms, "what is shown reads back nearly");
}

void printable_text(std::string_view input) {
  const std::string shown = printable(input);
  const auto points = code_points(shown);
  require(points.has_value(), "the result is valid UTF-8");
  require(points && std::none_of(points->begin(), points->end(), is_control), "no control is left");
  require(printable(shown) == shown, "a second pass changes nothing");
  const auto given = code_points(input);
  if (given &&
      std::all_of(given->begin(), given->end(), [](char32_t c) { return !is_control(c) && c < 0x2000; }))
    require(shown == input, "harmless text is left alone");
}

void placeholders(std::string_view input) {
  const auto unknown = [](std::string_view) { return std::optional<std::string>(); };
  const auto itself = [](std::string_view name) { return std::optional("{" + std::string(name) + "}"); };
  require(fill_placeholders(input, unknown) == input, "unknown names are left alone");
  require(fill_placeholders(input, itself) == input, "nothing around a name is lost");

  // The value holds its own placeholder, which must not be filled in turn.
  const std::string value = "<{n}>";
  std::string expected;
  for (std::size_t at = 0; at < input.size();) {
    const bool named = input.substr(at).starts_with("{n}") && (at == 0 || input[at - 1] != '$');
    expected += named ? std::string_view(value) : input.substr(at, 1);
    at += named ? 3 : 1;
  }
  require(fill_placeholder(input, "n", value) == expected, "each {n} but a shell's is filled, once");
}

}  // namespace stopdrill::fuzz
