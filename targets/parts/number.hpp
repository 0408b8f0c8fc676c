#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace stopdrill::target {

/// Decimal digits and nothing else, up to `most`.
inline std::optional<std::uint64_t> parse_number(std::string_view text, std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number > most) return std::nullopt;
  return number;
}

/// An id becomes part of a file name and of a log line, so nothing but a number will do.
inline bool is_job_id(std::string_view text) {
  return text.size() <= 18 && parse_number(text, UINT64_MAX).has_value();
}

}  // namespace stopdrill::target
