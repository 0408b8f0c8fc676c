#include "report/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "text/printable.hpp"

namespace stopdrill {
namespace {

bool begins_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

}  // namespace

std::string Painter::operator()(Style style, std::string_view text) const {
  if (!colour || style == Style::plain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
}

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(printable(text), begins_character));
}

std::string padded(std::string_view text, std::size_t width) {
  return std::string(text).append(width - std::min(width, width_of(text)), ' ');
}

std::string clipped(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  std::size_t seen = 0;
  const auto end =
      std::ranges::find_if(text, [&](char byte) { return begins_character(byte) && ++seen >= width; });
  return std::string(text.begin(), end) + "…";
}

std::string wrapped(std::string_view lead, std::string_view text, std::size_t indent) {
  std::string lines(lead);
  std::size_t column = width_of(lead);
  std::istringstream words(printable(text));
  bool first = true;
  for (std::string word; words >> word; first = false) {
    const std::size_t width = width_of(word), gap = first ? 0 : 1;
    if (column + gap + width > page_width && column > indent) {
      lines.erase(lines.find_last_not_of(' ') + 1).append("\n").append(indent, ' ');
      column = indent;
    } else {
      lines.append(gap, ' ');
      column += gap;
    }
    lines += word;
    column += width;
  }
  return lines.erase(lines.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace stopdrill
