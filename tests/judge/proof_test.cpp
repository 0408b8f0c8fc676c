// What counts as proof of a drain.
#include <array>

#include "judge/judged.hpp"
#include "judge/round.hpp"

namespace stopdrill::test {

TEST_CASE("work in flight that completes is a pass, which says how long a drain it shows") {
  const Result result = after_quiet({}, {drained()});
  CHECK(gist_of(result) == "pass");
  CHECK(result.drain_shown == Duration(270ms));
  CHECK(result.reason ==
        "It finished the work in flight, up to 270 ms after SIGTERM. "
        "Not tested: requests that take longer (see --hold).");
}

TEST_CASE("an exit that takes as long with no work is no proof") {
  const Story sleeping = quiet().asleep(490ms).exits(0, 500ms);
  const Story timer = drained().asleep(490ms).exits(0, 500ms);
  const Result result = judged({}, {sleeping, timer});
  CHECK(gist_of(result) == "inconclusive");
  CHECK(has(result.reason, "timer"));
  SECTION("unless work outlasts it") {
    CHECK(gist({}, {sleeping, handler().with(in_flight().answered(600ms))}) == "pass");
  }
  SECTION("unless the wait grew with the work") {
    CHECK(gist({}, {sleeping, drained().asleep(760ms).exits(0, 770ms)}) == "pass");
    CHECK(gist({}, {sleeping, drained().asleep(1200ms).exits(0, 1210ms)}) == "inconclusive");
  }
  SECTION("computing is not waiting") {
    const Story computing = quiet().awake(10ms).exits(0, 500ms);
    CHECK(gist({}, {computing, drained().asleep(265ms).exits(0, 560ms)}) == "pass");
    CHECK(gist({}, {computing, drained().awake(10ms).exits(0, 560ms)}) == "inconclusive");
  }
}

TEST_CASE("work must be held for longer if the listener closes later than it did with no work") {
  // As gunicorn does on a busy machine: it may take a second to notice the signal, and as long to exit.
  const History idle = quiet().closes(15ms).awake(1100ms).asleep(1200ms).exits(0, 1200ms).history();
  const auto held_until = [](Duration end, Duration exit) {
    return Story(DrillName::dependency)
        .with(in_flight().held(HoldKind::dependency, end).answered(end), 8)
        .closes(985ms)
        .asleep(exit)
        .exits(0, exit)
        .history();
  };
  const auto round_with = [&](const History& drill) { return Round::of({}, std::array{&idle, &drill}); };
  CHECK(round_with(held_until(200ms, 2170ms)).later_close == 970ms);
  // A timer that runs from the close would let this work complete too.
  CHECK(round_with(held_until(1400ms, 2600ms)).verdict == Verdict::inconclusive);
  CHECK(round_with(held_until(1400ms + 970ms, 3570ms)).verdict == Verdict::pass);
}

TEST_CASE("a pre-stop hook may itself begin the drain") {
  const Story story = handler()
                          .at(-300ms, EventKind::hook_began)
                          .closes(-290ms)
                          .with(Request::read(-330ms).answered(-30ms), 8)
                          .with(Request::unread(-280ms).refused());
  CHECK(verdict_on({.pre_stop = {.command = {"quit"}}}, story) == "pass");
}

TEST_CASE("nothing passes without work that outlives the signal") {
  const auto ending = [](Duration at) { return handler().with(in_flight().answered(at), 8); };
  CHECK(gist({}, {}) == "inconclusive");
  CHECK(gist({}, {quiet()}) == "inconclusive");
  CHECK(verdict_on(setup_failure(DrillName::handler)) == "inconclusive");
  CHECK(verdict_on(ending(-1ms)) == "inconclusive");
  // An idle target takes a millisecond here.
  CHECK(verdict_on(ending(50ms)) == "inconclusive");
  CHECK(verdict_on(ending(51ms)) == "pass");
  CHECK(verdict_on({.hold = 1s}, ending(999ms)) == "inconclusive");
  CHECK(verdict_on({.hold = 1s}, ending(1s)) == "pass");
  CHECK(verdict_on(handler().with(Request::read(10ms).answered(310ms), 8)) == "inconclusive");
}

TEST_CASE("a response that reaches us after the exit shows no drain") {
  CHECK(verdict_on(drained().exits(0, 5ms)) == "inconclusive");
}

TEST_CASE("an inconclusive verdict names the option that would settle it") {
  const auto reason = [](const Scenario& scenario) {
    return after_quiet(scenario, {setup_failure(DrillName::handler)}).reason;
  };
  CHECK(has(reason({}), "--path"));
  CHECK(has(reason({.at = {1s}}), "--at"));
  CHECK(has(reason({.hold = 1s}), "--hold"));
  CHECK(has(reason({.drills = {DrillName::handler}}), "--drill"));
}

TEST_CASE("a blocked event loop is not taken for a drain") {
  const Story blocked =
      handler().with(in_flight().answered(270ms)).with(Request::unread(25ms).reset(271ms), 7).closes(271ms);
  CHECK(verdict_on(blocked) == "inconclusive: (backlog-reset)");
  CHECK(verdict_on(blocked, Story(DrillName::head).with(held(HoldKind::head).answered(500ms))) ==
        "pass: (backlog-reset)");
  Story read_first = handler().with(Request::unread(25ms).reset(2400ms)).closes(2400ms);
  for (int turn = 1; turn <= 8; ++turn) read_first.with(in_flight().answered(turn * 300ms - 30ms));
  CHECK(verdict_on(read_first) == "inconclusive: (backlog-reset)");
}

TEST_CASE("a blocked event loop is not taken for a drain when the traffic ended before the signal") {
  const Scenario unrouted{.lag = 0s};
  const Story one = handler().with(in_flight().answered(270ms)).closes(270ms);
  const Story in_turn = quiet(undisturbed(), Request::read(-700ms).answered(-100ms));
  CHECK(gist(unrouted, {in_turn, one}) == "inconclusive");
  CHECK(gist(unrouted, {quiet(), one}) == "pass");
  CHECK(gist(unrouted, {in_turn, handler().with(in_flight().answered(270ms))}) == "pass");
  CHECK(verdict_on(unrouted, Story(one).with(Request::unread(-30ms).answered(570ms))) == "inconclusive");
}

TEST_CASE("a stall of stopdrill spoils the proof only if the target was still taking requests") {
  const Story stalled = drained().at(100ms, EventKind::stalled);
  CHECK(verdict_on(Story(stalled).with(Request::unread(90ms).refused())) == "pass");
  CHECK(verdict_on(Story(stalled).with(Request::read(25ms).answered(30ms)).closes(100ms)) == "inconclusive");
}

TEST_CASE("our own queue on a quick route is not taken for a drain") {
  const Request quick = Request::read(-101ms).answered(-100ms);
  CHECK(gist({}, {quiet(quick, quick), drained()}) == "inconclusive");
}

TEST_CASE("a hold counts only if the request stayed unanswered until we released it") {
  CHECK(verdict_on(Story(DrillName::upload).with(held(HoldKind::body).answered(201ms))) == "pass");
  CHECK(verdict_on(Story(DrillName::upload).with(held(HoldKind::body).answered(150ms))) == "inconclusive");
  CHECK(verdict_on(Story(DrillName::upload).with(held(HoldKind::body).dropped(1ms))) == "fail: dropped");
}

TEST_CASE("a scenario with a doubt of its own cannot pass, and a failure shows the doubt too") {
  const Scenario scenario{.doubts = {"The proxy was not run."}};
  CHECK(verdict_on(scenario, drained()) == "inconclusive");
  CHECK(after_quiet(scenario, {abrupt()}).reason == "The proxy was not run.");
}

}  // namespace stopdrill::test
