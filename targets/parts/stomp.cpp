#include "parts/stomp.hpp"

#include <algorithm>

#include "parts/number.hpp"

namespace stopdrill::target {
namespace {

/// In a header, each of `special` is written as a backslash and the matching one of `letters`.
constexpr std::string_view special = "\r\n:\\";
constexpr std::string_view letters = "rnc\\";

/// The handshake is not escaped, so that STOMP 1.0 can read it.
bool is_escaped(const Frame& frame) { return frame.command != "CONNECT" && frame.command != "CONNECTED"; }

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (const auto at = special.find(byte); at != std::string_view::npos)
      escaped += {'\\', letters[at]};
    else
      escaped += byte;
  }
  return escaped;
}

std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      plain += text[i];
      continue;
    }
    const auto at = ++i < text.size() ? letters.find(text[i]) : std::string_view::npos;
    if (at == std::string_view::npos) throw BadFrame("a header has an unknown escape");
    plain += special[at];
  }
  return plain;
}

}  // namespace

std::optional<std::string> Frame::header(std::string_view name) const {
  for (const auto& [known, value] : headers)
    if (known == name) return value;
  return std::nullopt;
}

std::string encode(const Frame& frame) {
  std::string bytes = frame.command + '\n';
  for (const auto& [name, value] : frame.headers) {
    bytes += is_escaped(frame) ? escape(name) : name;
    bytes += ':';
    bytes += is_escaped(frame) ? escape(value) : value;
    bytes += '\n';
  }
  return bytes + '\n' + frame.body + '\0';
}

void FrameReader::feed(std::string_view bytes, std::vector<Frame>& frames) {
  for (const char byte : bytes) {
    if (!in_body_) {
      read_head(byte);
    } else if (read_body(byte)) {
      frames.push_back(std::move(frame_));
      *this = {};
    }
  }
}

void FrameReader::read_head(char byte) {
  if (byte == '\0') throw BadFrame("it ends within its head");
  if (++head_size_ > max_head) throw BadFrame("its head is over " + std::to_string(max_head) + " bytes");
  if (byte != '\n') {
    line_ += byte;
    return;
  }
  if (line_.ends_with('\r')) line_.pop_back();
  end_line();
  line_.clear();
}

void FrameReader::end_line() {
  if (frame_.command.empty()) {
    if (!std::all_of(line_.begin(), line_.end(), [](char byte) { return byte >= 'A' && byte <= 'Z'; }))
      throw BadFrame("it does not begin with a command");
    frame_.command = line_;
    if (line_.empty()) head_size_ = 0;  // A heartbeat, which is no part of the next frame.
  } else if (line_.empty()) {
    in_body_ = true;
    if (const auto length = frame_.header("content-length")) {
      content_length_ = parse_number(*length, max_body);
      if (!content_length_) throw BadFrame("its content-length is not from 0 to " + std::to_string(max_body));
    }
  } else {
    const auto colon = line_.find(':');
    if (colon == 0 || colon == std::string::npos) throw BadFrame("a header is not NAME:VALUE");
    if (line_.find('\r') != std::string::npos) throw BadFrame("a header has a bare carriage return");
    const auto decode = [&](const std::string& text) { return is_escaped(frame_) ? unescape(text) : text; };
    frame_.headers.emplace_back(decode(line_.substr(0, colon)), decode(line_.substr(colon + 1)));
  }
}

bool FrameReader::read_body(char byte) {
  const std::size_t size = frame_.body.size();
  if (byte == '\0' && size == content_length_.value_or(size)) return true;
  if (size == content_length_) throw BadFrame("its body is longer than its content-length");
  if (size == max_body) throw BadFrame("its body is over " + std::to_string(max_body) + " bytes");
  frame_.body += byte;
  return false;
}

}  // namespace stopdrill::target
