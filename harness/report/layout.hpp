#pragma once

#include <string>
#include <string_view>

// Text in columns, for a terminal or a code block.
namespace stopdrill {

inline constexpr std::size_t page_width = 80;

/// The values are SGR codes.
enum class Style { plain = 0, bold = 1, dim = 2, red = 31, green = 32, yellow = 33 };

/// Styles text for a terminal, unless colour is off.
struct Painter {
  bool colour = false;
  std::string operator()(Style style, std::string_view text) const;
};

/// In characters, without colour codes.
std::size_t width_of(std::string_view text);

std::string padded(std::string_view text, std::size_t width);

/// Ends with `…` if it was wider.
std::string clipped(std::string_view text, std::size_t width);

/// Whole lines that fit the page: `lead` as it is, then `text` made printable, with `indent` spaces on
/// later lines. A word wider than the page is kept whole, so that it can be copied.
std::string wrapped(std::string_view lead, std::string_view text, std::size_t indent);

}  // namespace stopdrill
