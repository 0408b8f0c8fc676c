#include "text/printable.hpp"

#include "support/catch.hpp"

using stopdrill::printable;

TEST_CASE("printable keeps ordinary text") {
  CHECK(printable("naïve <b> 日本 🙂") == "naïve <b> 日本 🙂");
}

TEST_CASE("printable removes whole escape sequences") {
  CHECK(printable("\x1b[1;31mred\x1b[0m") == "red");
  CHECK(printable("a\x1b]0;title\a.\x1b]8;;http://x\x1b\\link") == "a.link");
  CHECK(printable("a\x1b(B\x1b=z") == "az");
  CHECK(printable("cut\x1b[3") == "cut");
  CHECK(printable("cut\x1b") == "cut");
}

TEST_CASE("printable makes one line") { CHECK(printable("a\tb\rc\nd\r") == "a b c d"); }

TEST_CASE("printable replaces controls, reordering marks and invalid bytes") {
  using namespace std::string_literals;
  for (const std::string& bad :
       {"\0"s, "\b"s, "\x7f"s, "\u009b"s, "\u2028"s, "\u202e"s, "\uffff"s, "\xff"s, "\xe6\x97"s})
    CHECK(printable("a" + bad) == "a\ufffd");
}
