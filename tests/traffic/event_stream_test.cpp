#include "traffic/event_stream.hpp"

#include "support/catch.hpp"

namespace stopdrill {

TEST_CASE("an event stream is between events only when nothing would be lost by ending it") {
  const auto [body, between] = GENERATE(table<std::string, bool>({
      {"", true},
      {"data: a\n\n", true},
      {"data: a\r\n\r\n", true},
      {"data: a\r\r", true},
      {"data: a\n\n: keep-alive\n", true},
      {"retry: 1000\nid: 7\n", true},
      {"database: a\n", true},
      {"data: a", false},
      {"data: a\n", false},
      {"data: a\r\n", false},
      {"data\n", false},
      {"event: a\nid: 7\n", false},
      {"data: a\n\nda", false},
  }));
  for (std::size_t split = 0; split <= body.size(); ++split) {
    CAPTURE(body, split);
    EventStream stream;
    stream.feed(body.substr(0, split));
    stream.feed(body.substr(split));
    CHECK(stream.between_events() == between);
  }
}

}  // namespace stopdrill
