#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// What each parser must do with any bytes. A property throws if it does not hold.
namespace stopdrill::fuzz {

void duration(std::string_view input);
void stomp(std::string_view input);
void frames(std::string_view input);
void event_stream(std::string_view input);
void printable_text(std::string_view input);
void placeholders(std::string_view input);

/// Each name is also a folder of inputs/, which holds that property's seeds and finds.
inline const std::map<std::string, void (*)(std::string_view)> properties{
    {"duration", duration},
    {"stomp", stomp},
    {"frames", frames},
    {"event-stream", event_stream},
    {"printable", printable_text},
    {"placeholders", placeholders},
};

inline void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("not so: ") + claim);
}

/// Cuts bytes into pieces of 1 to 16. The bytes choose the cuts, so an input always replays the same way.
inline std::vector<std::string_view> pieces_of(std::string_view bytes) {
  std::vector<std::string_view> pieces;
  while (!bytes.empty()) {
    pieces.push_back(bytes.substr(0, 1 + (static_cast<unsigned char>(bytes[0]) + bytes.size()) % 16));
    bytes.remove_prefix(pieces.back().size());
  }
  return pieces;
}

}  // namespace stopdrill::fuzz
