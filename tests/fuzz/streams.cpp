// Properties of the parsers that are fed a stream, piece by piece.
#include "fuzz/properties.hpp"
#include "parts/stomp.hpp"
#include "target/frames.hpp"
#include "traffic/event_stream.hpp"

namespace stopdrill::fuzz {
namespace {

using Pieces = std::vector<std::string_view>;

struct Reading {
  std::vector<target::Frame> frames;
  std::string error;

  bool operator==(const Reading&) const = default;
};

Reading read_stomp(const Pieces& pieces) {
  Reading reading;
  target::FrameReader reader;
  try {
    for (const std::string_view piece : pieces) reader.feed(piece, reading.frames);
  } catch (const target::BadFrame& error) {
    reading.error = error.what();
  }
  return reading;
}

std::string unwrap(const Pieces& pieces) {
  std::string output;
  Frames reader;
  for (const std::string_view piece : pieces)
    reader.feed(piece, [&](std::string_view part) { output += part; });
  return output;
}

std::string wrap(std::string_view payload) {
  std::string frame("\2\0\0\0", 4);
  for (const int shift : {24, 16, 8, 0}) frame += static_cast<char>(payload.size() >> shift);
  return frame.append(payload);
}

bool ends_between_events(const Pieces& pieces) {
  EventStream stream;
  for (const std::string_view piece : pieces) stream.feed(piece);
  return stream.between_events();
}

std::string with_line_feeds(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at)
    if (!text.substr(at).starts_with("\r\n")) result += text[at] == '\r' ? '\n' : text[at];
  return result;
}

}  // namespace

void stomp(std::string_view input) {
  const Reading whole = read_stomp({input});
  require(read_stomp(pieces_of(input)) == whole, "the split makes no difference");
  // Escapes can double a head, and so take it over the limit.
  if (input.size() > target::FrameReader::max_head / 2) return;
  for (const target::Frame& frame : whole.frames)
    require(read_stomp({encode(frame)}) == Reading{{frame}},
            "a frame that was read is written and read back");
}

void frames(std::string_view input) {
  require(unwrap(pieces_of(input)) == unwrap({input}), "the split makes no difference");
  std::string wire = wrap(input) + wrap("");
  for (const std::string_view piece : pieces_of(input)) wire += wrap(piece);
  require(unwrap(pieces_of(wire)) == std::string(input).append(input), "what was wrapped is unwrapped");
}

void event_stream(std::string_view input) {
  const bool between = ends_between_events({input});
  require(ends_between_events(pieces_of(input)) == between, "the split makes no difference");
  require(ends_between_events({with_line_feeds(input)}) == between, "CR, LF and CRLF are alike");
  require(ends_between_events({input, "\r\r"}), "a blank line ends any event");
  require(!ends_between_events({input, "\rdata: x\r"}), "data waits for its blank line");
  require(!ends_between_events({input, "x"}), "half a line is no place to end");
  if (between) require(ends_between_events({input, ": ping\n"}), "a comment begins no event");
}

}  // namespace stopdrill::fuzz
