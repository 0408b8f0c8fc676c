#include "text/printable.hpp"

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>

namespace stopdrill {
namespace {

using boost::nowide::utf::convert_string;

constexpr char32_t escape = 0x1b;

/// The length of the ECMA-48 sequence at the start of `text`, which begins with ESC.
std::size_t sequence_length(std::u32string_view text) {
  std::size_t end = 1;
  const auto take = [&](char32_t low, char32_t high) {
    const bool within = end < text.size() && text[end] >= low && text[end] <= high;
    if (within) ++end;
    return within;
  };
  if (take('[', '[')) {
    while (take(0x20, 0x3f)) continue;
    take(0x40, 0x7e);
  } else if (take(']', '_') || take('P', 'P') || take('X', 'X')) {
    // A title or a link: it runs to BEL, or to the ESC of its terminator.
    end = std::min(text.find_first_of(U"\a\x1b", end), text.size());
    take('\a', '\a');
  } else {
    while (take(0x20, 0x2f)) continue;
    take(0x30, 0x7e);
  }
  return end;
}

/// Controls, line separators, marks that reorder text, and the two code points that XML forbids.
bool is_unsafe(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

}  // namespace

std::string printable(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  const std::u32string all = convert_string<char32_t>(text.data(), text.data() + text.size());
  std::u32string kept;
  for (std::u32string_view rest = all; !rest.empty();) {
    const char32_t c = rest.front();
    if (c == '\t' || c == '\n' || c == '\r')
      kept += ' ';
    else if (c != escape)
      kept += is_unsafe(c) ? U'\ufffd' : c;
    rest.remove_prefix(c == escape ? sequence_length(rest) : 1);
  }
  return convert_string<char>(kept.data(), kept.data() + kept.size());
}

}  // namespace stopdrill
