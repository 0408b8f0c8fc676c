#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace stopdrill {

/// Undoes a response's Content-Encoding, piece by piece. It stops at bytes that it cannot decode.
class Decoder {
 public:
  /// Takes decoded bytes, and returns whether it wants more.
  using Sink = std::function<bool(std::string_view)>;

  /// Null unless the encoding is gzip, deflate, br or zstd.
  static std::unique_ptr<Decoder> of(std::string_view encoding);
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  virtual ~Decoder() = default;

  void add(std::string_view bytes, const Sink& sink);

 protected:
  /// Takes from the front of `bytes`, and returns how much it wrote, or a negative number for bad input.
  virtual long step(std::string_view& bytes, unsigned char* out, std::size_t room) = 0;

 private:
  bool stopped_ = false;
};

}  // namespace stopdrill
