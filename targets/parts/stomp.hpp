#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// STOMP 1.2 frames.
namespace stopdrill::target {

struct Frame {
  std::string command;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;

  /// Of repeated headers the first counts.
  std::optional<std::string> header(std::string_view name) const;
  bool operator==(const Frame&) const = default;
};

/// Adds no header: a body that holds a NUL needs its `content-length`.
std::string encode(const Frame& frame);

class BadFrame : public std::runtime_error {
 public:
  explicit BadFrame(const std::string& reason) : std::runtime_error("bad STOMP frame: " + reason) {}
};

/// Cuts a byte stream into frames. How the stream is split between calls makes no difference.
class FrameReader {
 public:
  static constexpr std::size_t max_head = 16'384;
  static constexpr std::size_t max_body = 1'048'576;

  /// Appends the frames that `bytes` complete. Throws BadFrame at the first byte that shows a frame to be
  /// malformed or over a limit; the reader is of no use after that.
  void feed(std::string_view bytes, std::vector<Frame>& frames);

 private:
  void read_head(char byte);
  void end_line();
  /// True at the frame's end.
  bool read_body(char byte);

  Frame frame_;
  std::string line_;
  std::size_t head_size_ = 0;
  bool in_body_ = false;
  std::optional<std::size_t> content_length_;
};

}  // namespace stopdrill::target
