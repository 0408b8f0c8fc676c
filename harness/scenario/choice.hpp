#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/names.hpp"

// Finding the name that the user meant in a fixed set of names.
namespace stopdrill {

using Words = std::vector<std::string>;

/// The user's text as a message may show it: in quotes, short, and with no escape codes.
std::string quote(std::string_view text);

/// Lower case, with `-` for `_`.
std::string normal_form(std::string_view word);

/// The choice that is closest to a mistyped word, or "" if none is close.
std::string nearest(std::string_view word, const Words& choices);

/// The index of the word, in any letter case. Throws a bad-input Error that gives the nearest choice and
/// lists them all. `noun` is what they are: "platform".
std::size_t choose(std::string_view word, const Words& choices, std::string_view noun);

template <Named E>
Words words_of() {
  Words words;
  for (const auto& row : names<E>()) words.push_back(row.second);
  return words;
}

}  // namespace stopdrill
