#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "text/duration.hpp"

namespace stopdrill::target {

/// What to answer, and at what pace. The body is `piece` again and again, cut at `length`.
struct Reply {
  unsigned status = 200;
  std::string piece;
  std::uint64_t length = 0;
  bool streamed = false;  ///< Sent in chunks, with no Content-Length.
  Duration delay{};       ///< Before the first byte.
  Duration pause{};       ///< Between pieces.
};

/// A reply of one line, at once.
Reply plain_reply(unsigned status, const std::string& line);

/// The reply to a request for `target` (path and query) whose body had `uploaded` bytes.
Reply route(std::string_view target, std::uint64_t uploaded, bool healthy);

/// For --help.
extern const std::string_view routes_help;

}  // namespace stopdrill::target
