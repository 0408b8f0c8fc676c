#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace stopdrill {

/// A body without its numbers, clocks and ids: each word that has a digit becomes `0`.
inline std::string wording_of(std::string_view body) {
  const auto in_word = [](unsigned char c) {
    return std::isalnum(c) ||
           std::string_view("-_.:+/=").find(static_cast<char>(c)) != std::string_view::npos;
  };
  std::string wording;
  while (!body.empty()) {
    const auto length = std::ranges::find_if_not(body, in_word) - body.begin();
    const std::string_view word = body.substr(0, std::max<std::size_t>(length, 1));
    wording += word.find_first_of("0123456789") == word.npos ? word : "0";
    body.remove_prefix(word.size());
  }
  return wording;
}

}  // namespace stopdrill
