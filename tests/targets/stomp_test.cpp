#include "parts/stomp.hpp"

#include <random>

#include "support/catch.hpp"

namespace stopdrill::target {
namespace {

using namespace std::string_literals;

std::vector<Frame> read(std::string_view bytes) {
  std::vector<Frame> frames;
  FrameReader().feed(bytes, frames);
  return frames;
}

/// What a reader makes of a stream: its frames, and the error that ended it, if any.
using Reading = std::pair<std::vector<Frame>, std::string>;

Reading read_in_pieces(std::string_view bytes, std::size_t piece) {
  Reading reading;
  FrameReader reader;
  try {
    for (std::size_t at = 0; at < bytes.size(); at += piece)
      reader.feed(bytes.substr(at, piece), reading.first);
  } catch (const BadFrame& error) {
    reading.second = error.what();
  }
  return reading;
}

std::string random_text(std::mt19937& random, std::string_view alphabet, std::size_t least) {
  std::string text(least + random() % 8, ' ');
  for (char& byte : text) byte = alphabet[random() % alphabet.size()];
  return text;
}

Frame random_frame(std::mt19937& random) {
  constexpr std::string_view awkward = "acnr \r\n:\\\xff";
  Frame frame{.command = random_text(random, "AZ", 1), .body = random_text(random, "a\n:\0"s, 0)};
  for (auto count = random() % 4; count > 0; --count)
    frame.headers.push_back({random_text(random, awkward, 1), random_text(random, awkward, 0)});
  if (frame.body.find('\0') != std::string::npos || random() % 2 == 0)
    frame.headers.emplace_back("content-length", std::to_string(frame.body.size()));
  return frame;
}

TEST_CASE("a message is read with its headers unescaped") {
  const auto frames = read("MESSAGE\nack:ID\\chost-1\\c4\nempty:\n\n123456789\0\n"s);
  CHECK(frames == std::vector<Frame>{{"MESSAGE", {{"ack", "ID:host-1:4"}, {"empty", ""}}, "123456789"}});
}

TEST_CASE("lines may end in CRLF") {
  CHECK(read("\r\nRECEIPT\r\nid:1\r\n\r\n\0"s) == std::vector<Frame>{{"RECEIPT", {{"id", "1"}}}});
}

TEST_CASE("the handshake is not escaped") {
  CHECK(read("CONNECTED\nsession:ID:a\\b\n\n\0"s).at(0).header("session") == "ID:a\\b");
  CHECK(encode({"CONNECT", {{"host", "a:b"}}}) == "CONNECT\nhost:a:b\n\n\0"s);
  CHECK(encode({"ACK", {{"id", "a:b"}}}) == "ACK\nid:a\\cb\n\n\0"s);
}

TEST_CASE("the first content-length lets a body hold NULs") {
  CHECK(read("MESSAGE\ncontent-length:3\ncontent-length:0\n\n\0a\0\0"s).at(0).body == "\0a\0"s);
}

TEST_CASE("a frame is not given out before its last byte") { CHECK(read("MESSAGE\n\nbody").empty()); }

TEST_CASE("heartbeats do not count against the limit of the next head") {
  CHECK(read(std::string(2 * FrameReader::max_head, '\n') + "RECEIPT\n\n\0"s).size() == 1);
}

TEST_CASE("malformed frames are refused") {
  const std::string bytes =
      GENERATE("HTTP/1.1 400 Bad Request\r\n"s, "\0"s, "MESSAGE\na:b\0"s, "MESSAGE\nno colon\n"s,
               "MESSAGE\n:no name\n"s, "MESSAGE\na:\\t\n"s, "MESSAGE\na:b\\\n"s, "MESSAGE\na:b\rc\n"s,
               "MESSAGE\ncontent-length:\n\n"s, "MESSAGE\ncontent-length:-1\n\n"s,
               "MESSAGE\ncontent-length:1\n\nab"s, "MESSAGE\ncontent-length:18446744073709551616\n\n"s);
  CAPTURE(bytes);
  CHECK_THROWS_AS(read(bytes), BadFrame);
}

TEST_CASE("a frame may reach the limits, and is refused as soon as it passes one") {
  const std::string head = "A\nb:" + std::string(FrameReader::max_head - 6, 'c') + "\n\n";
  const std::string body(FrameReader::max_body, 'd');
  CHECK(read(head + body + '\0').size() == 1);
  CHECK_THROWS_AS(read('A' + head), BadFrame);
  CHECK_THROWS_AS(read(head + body + 'd'), BadFrame);
  CHECK_THROWS_AS(read("A\ncontent-length:" + std::to_string(body.size() + 1) + "\n\n"), BadFrame);
}

TEST_CASE("frames survive encoding, and neither they nor damaged ones depend on how the stream is split") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::vector<Frame> frames;
    std::string bytes;
    for (int i = 0; i < 4; ++i) {
      bytes += encode(frames.emplace_back(random_frame(random)));
      bytes.append(random() % 3, '\n');
    }
    const std::size_t piece = 1 + random() % 16;
    REQUIRE(read_in_pieces(bytes, piece) == Reading{frames, ""});

    bytes[random() % bytes.size()] = "\0\n\r:\\9"s[random() % 6];
    REQUIRE(read_in_pieces(bytes, piece) == read_in_pieces(bytes, bytes.size()));
  }
}

}  // namespace
}  // namespace stopdrill::target
