#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace stopdrill {

/// Unwraps the engine's multiplexed output: frames with an 8-byte header that ends in their length.
class Frames {
 public:
  void feed(std::string_view bytes, const std::function<void(std::string_view)>& payload) {
    while (!bytes.empty()) {
      if (header_ < 8) {
        // The first four bytes are shifted out again.
        left_ = left_ << 8 | static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        ++header_;
      } else {
        const std::string_view part = bytes.substr(0, left_);
        payload(part);
        bytes.remove_prefix(part.size());
        left_ -= static_cast<std::uint32_t>(part.size());
      }
      if (header_ == 8 && left_ == 0) header_ = 0;
    }
  }

 private:
  int header_ = 0;
  std::uint32_t left_ = 0;
};

}  // namespace stopdrill
