#include "load/pacer.hpp"
#include "support/catch.hpp"

namespace stopdrill::test {
namespace {

using Times = std::vector<Time>;

/// When requests arrive between two moments, if the pacer is asked each millisecond.
Times arrivals(Pacer& pacer, Time from, Time until, std::size_t open = 0) {
  Times sent;
  for (Time now = from; now <= until && !pacer.has_sent_enough(); now += 1ms) {
    if (!pacer.is_due(now, open)) continue;
    pacer.advance(now);
    sent.push_back(now);
  }
  return sent;
}

}  // namespace

TEST_CASE("requests arrive steadily, then rarely, then not at all, as more are open") {
  const Scenario scenario;
  const auto with_open = [&](std::size_t open) {
    Pacer pacer(scenario);
    pacer.start(0ms, {.usual = 4, .most = 6});
    return arrivals(pacer, 0ms, 450ms, open);
  };
  CHECK(with_open(3).size() == 18);
  CHECK(with_open(4) == Times{225ms, 445ms});
  CHECK(with_open(6).empty());
}

TEST_CASE("a small delay is made up for, and a long one brings no burst") {
  const Scenario scenario;
  Pacer pacer(scenario);
  pacer.start(0ms, {8, 8});
  CHECK(arrivals(pacer, 28ms, 80ms) == Times{28ms, 50ms, 75ms});
  CHECK(arrivals(pacer, 1000ms, 1050ms) == Times{1000ms, 1020ms, 1045ms});
}

TEST_CASE("requests that may change state are capped, and still last through the grace period") {
  const Scenario scenario{.requests = {{.method = "POST"}}, .grace = 60s};
  Pacer pacer(scenario);
  pacer.start(0ms, {8, 8});
  pacer.count_extra();
  const Times sent = arrivals(pacer, 0ms, 120s);
  CHECK(sent.size() == Pacer::most_unsafe_arrivals - 1);
  CHECK(sent.at(1) - sent.at(0) == threshold::arrival_period);
  CHECK(sent.back() > 60s);
}

TEST_CASE("a stall matters only among the last arrivals") {
  StallDetector stalls;
  stalls.start(0ms);
  stalls.note_turn(threshold::stall, 0);
  CHECK_FALSE(stalls.stalled_just_before(50ms));
  stalls.note_turn(200ms, 0);
  CHECK(stalls.stalled_just_before(250ms));
  CHECK_FALSE(stalls.stalled_just_before(200ms + threshold::last_arrivals));
}

TEST_CASE("a turn that is long because many requests are open is no stall") {
  StallDetector stalls;
  stalls.start(0ms);
  stalls.note_turn(400ms, 10'000);
  CHECK_FALSE(stalls.stalled_just_before(400ms));
}

}  // namespace stopdrill::test
