#include <array>
#include <random>

#include "support/catch.hpp"
#include "text/duration.hpp"
#include "text/signal.hpp"

using namespace stopdrill;

TEST_CASE("durations are read in their usual spellings") {
  for (const char* text : {"1500ms", "1.5s", "1.5S", "1s500ms", "1.5 s", "1s 500MS", "0.025m", "1500000us"}) {
    CAPTURE(text);
    CHECK(parse_duration(text) == 1500ms);
  }
  CHECK(parse_duration("1h1m30s") == 3690s);
  CHECK(parse_duration(".5s") == 500ms);
  CHECK(parse_duration("0") == 0s);
}

TEST_CASE("what is not plainly a duration is refused") {
  for (const char* text :
       {"",       " ",    "10",   "1.5",  "s",    ".s",   "-1s",  "+1s",  "1,5s", "1e3s",
        "1.2.3s", "1s1m", "1s1s", "1m30", "1sec", "infs", "nans", "0x1s", "1s\n", "99999999999999999999h"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_duration(text));
  }
}

TEST_CASE("any duration is read back exactly from its spelling, and its parts add up") {
  std::mt19937_64 random(1);
  for (int i = 0; i < 5000; ++i) {
    const Duration scale = std::array<Duration, 3>{1us, 1ms, 1s}.at(i % 3);
    const Duration duration = scale * static_cast<std::int64_t>(random() % 100'000'000);
    REQUIRE(parse_duration(spell(duration)) == duration);
    const auto minutes = static_cast<int>(random() % 1000);
    REQUIRE(parse_duration(std::to_string(minutes) + "m" + spell(duration)) == minutes * 1min + duration);
  }
}

TEST_CASE("random text is refused, or gives a duration that can be spelt") {
  std::mt19937_64 random(2);
  const std::string alphabet = "01999..hmssuS -e";
  int accepted = 0;
  for (int i = 0; i < 20000; ++i) {
    std::string text(random() % 12, ' ');
    for (char& letter : text) letter = alphabet[random() % alphabet.size()];
    const auto duration = parse_duration(text);
    if (!duration) continue;
    ++accepted;
    CAPTURE(text);
    REQUIRE(*duration >= 0s);
    REQUIRE(parse_duration(spell(*duration)) == duration);
  }
  CHECK(accepted > 100);
}

TEST_CASE("durations are rounded for a reader") {
  CHECK(show(0us) == "0 ms");
  CHECK(show(-20us) == "0 ms");
  CHECK(show(420us) == "0.4 ms");
  CHECK(show(12'400us) == "12 ms");
  CHECK(show(999'700us) == "1 s");
  CHECK(show(1520ms) == "1.5 s");
  CHECK(show(90s) == "90 s");
}

TEST_CASE("signals are read in their usual spellings") {
  for (const char* text : {"TERM", "term", "SIGTERM", "SigTerm", "-TERM", "15", "-15"}) {
    CAPTURE(text);
    CHECK(parse_signal(text) == Signal::term);
  }
  CHECK(parse_signal("SIGRTMIN+3") == Signal{SIGRTMIN + 3});
  CHECK(parse_signal("rtmax-1") == Signal{SIGRTMAX - 1});
  for (const char* text : {"", "SIG", "0", "65", "271", "TERMINATE", "15x", "--15", "RTMIN+99", "RTMAX-40"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_signal(text));
  }
}

TEST_CASE("every signal is read back from its name") {
  CHECK(name_of(Signal::interrupt) == "INT");
  for (int number = 1; number <= SIGRTMAX; ++number)
    CHECK(parse_signal(name_of(Signal{number})) == Signal{number});
}
