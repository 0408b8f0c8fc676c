// Which requests that went wrong are excused, and which are not.
#include "judge/judged.hpp"

namespace stopdrill::test {

TEST_CASE("a request sent after the signal is owed an answer, unless the listener was just closing") {
  const auto sleeper = [](Duration sent) {
    return drained().with(Request::read(sent).dropped(1s), 2).closes(1s).exits(0, 1s);
  };
  CHECK(verdict_on(sleeper(900ms)) == "fail: dropped");
  CHECK(verdict_on(sleeper(990ms)) == "pass");
}

TEST_CASE("a request is owed an answer however quickly it fails, while the listener is open") {
  const auto late = [](const Request& request) { return drained().with(request, 5).closes(2s).exits(0, 2s); };
  const Request read = Request::read(500ms), unseen = Request::unread(500ms);
  CHECK(verdict_on(late(read.answered(501ms, 500)), control()) == "fail: wrong-response");
  CHECK(verdict_on(late(read.begun(501ms).cut(501ms)), control()) == "fail: truncated");
  CHECK(verdict_on(late(unseen.dropped(501ms)), control()) == "fail: dropped");
  CHECK(verdict_on(late(unseen.reset(501ms)), control()) == "fail: dropped");
  CHECK(verdict_on(late(read.answered(501ms, 503))) == "pass");
}

TEST_CASE("a dropped half head is no fault, but then its drill proves nothing") {
  const Story answered = Story(DrillName::head).with(held(HoldKind::head).answered(201ms));
  CHECK(verdict_on(answered) == "pass");
  CHECK(verdict_on(Story(answered).with(held(HoldKind::head).dropped(1ms))) == "inconclusive");
  CHECK(verdict_on(Story(DrillName::head).with(held(HoldKind::head).answered(201ms, 503))) == "inconclusive");
  CHECK(verdict_on(Story(DrillName::head).with(held(HoldKind::head).answered(201ms, 500)),
                   control(DrillName::head)) == "fail: wrong-response");
}

TEST_CASE("a 503 is a refusal if the body that we withheld was our own invention") {
  const Story upload = Story(DrillName::upload).with(held(HoldKind::body).answered(201ms, 503));
  CHECK(verdict_on(upload, control(DrillName::upload)) == "inconclusive");
  CHECK(verdict_on({.requests = {{.method = "POST", .data = "a=1"}}}, upload, control(DrillName::upload)) ==
        "fail: wrong-response");
}

TEST_CASE("frozen fails only a target that both drops the request and dies of the signal") {
  const auto frozen = [] { return Story(DrillName::frozen).with(Request::unread(-5ms).reset(1ms)); };
  const Process handling{7, "python3 app.py", Runtime::python, true};
  CHECK(verdict_on(frozen().dies(Signal::term, 1ms)) == "fail: dropped");
  CHECK(verdict_on(frozen().exits(0, 1ms)) == "inconclusive");
  CHECK(verdict_on(frozen().dies(Signal::term, 1ms).set(&History::tree, {handling})) == "inconclusive");
  CHECK(verdict_on(
            Story(DrillName::frozen).with(Request::unread(-5ms).answered(300ms)).dies(Signal::term, 301ms)) ==
        "inconclusive");
}

TEST_CASE("a loss that also comes with no signal is not blamed on the shutdown") {
  const Request flaky = Request::read(-400ms).dropped(-100ms);
  const Story one_lost = drained().with(in_flight().dropped(150ms));
  CHECK(verdict_on(one_lost, control()) == "fail: dropped");
  CHECK(verdict_on(one_lost, control().with(flaky)) == "inconclusive");
  CHECK(gist({}, {quiet(flaky, flaky), handler().with(in_flight().dropped(270ms), 8),
                  control().with(flaky)}) == "inconclusive");
}

TEST_CASE("an excused request is counted, names its excuse, and fails nothing") {
  const Result result =
      after_quiet({.strict = true}, {drained()
                                         .with(Request::unread(1ms).reset(2ms))
                                         .with(Request::unread(25ms).refused(), 2)
                                         .with(Request::read(50ms).answered(90ms, 503), 3)});
  CHECK(gist_of(result) == "pass");
  using enum Outcome;
  CHECK(result.drills[1].outcomes() ==
        std::vector<std::pair<Outcome, int>>{{completed, 8}, {reset, 1}, {refused, 2}, {unavailable, 3}});
  CHECK(result.drills[1].requests[8].excuse == Excuse::closing_race);
  CHECK(result.drills[1].requests[9].excuse == Excuse::refused);
  CHECK(result.drills[1].requests[11].excuse == Excuse::refused);
  CHECK(result.drills[1].summary ==
        "8 in flight: 8 completed; then 1 reset (excused: sent just as the listener or the connection "
        "closed), "
        "2 refused (excused: turned away after the stop had begun), "
        "3 unavailable (excused: turned away after the stop had begun)");
}

TEST_CASE("a request that was read just before the signal may still be refused") {
  CHECK(verdict_on(drained().with(Request::read(-5ms).answered(5ms, 503)), control()) == "pass");
}

TEST_CASE(
    "requests sent before the signal and reset unread are an error, if the platform would have sent them") {
  const Request queued = Request::unread(-130ms);
  const Story reset = drained().with(queued.reset(1ms));
  CHECK(verdict_on(reset) == "fail: backlog-reset");
  CHECK(verdict_on({.platform = "kubernetes"}, reset) == "fail: backlog-reset");
  const Story proof = Story(DrillName::head).with(held(HoldKind::head).answered(201ms));
  CHECK(verdict_on({.platform = "ecs"}, reset, proof) == "pass");
  CHECK(verdict_on({.pre_stop = {.sleep = 3s}},
                   Story(reset).at(-200ms, EventKind::hook_began).at(-199ms, EventKind::hook_ended)) ==
        "fail: backlog-reset");
  CHECK(verdict_on({.lag = 2s, .pre_stop = {.sleep = 3s}},
                   Story(reset).at(-200ms, EventKind::hook_began).at(-199ms, EventKind::hook_ended),
                   proof) == "pass");
  const Result behind_hold = after_quiet({}, {Story(proof).with(queued.held(HoldKind::head).reset(1ms))});
  CHECK(gist_of(behind_hold) == "pass");
  CHECK(behind_hold.drills[1].requests[1].excuse == Excuse::our_queue);
}

TEST_CASE("behind a proxy, only a reset shows that a request was still in the backlog") {
  const auto losing = [](bool reset) {
    const Request unproved = Request::unread(-130ms).dropped(1ms).change([reset](Work& work) {
      work.ending = Outcome::bad_gateway;
      work.upstream_reset = reset;
    });
    return drained().with(unproved).set(&History::proxied, true);
  };
  CHECK(verdict_on(losing(false)) == "fail: dropped");
  CHECK(verdict_on(losing(true)) == "fail: backlog-reset");
}

TEST_CASE("unread requests sent after the signal are a warning, if they waited for over 100 ms") {
  const auto waiting_until = [](Duration end) {
    return drained().with(Request::unread(25ms).reset(end)).closes(end);
  };
  CHECK(verdict_on(waiting_until(126ms)) == "pass: (backlog-reset)");
  CHECK(verdict_on(waiting_until(125ms)) == "pass");
  CHECK(verdict_on(abrupt().with(Request::unread(25ms).reset(300ms)).closes(300ms)) == "fail: dropped");
  CHECK(verdict_on(waiting_until(200ms).asleep(100ms).asleep(140ms)) == "pass: (backlog-reset)");
  CHECK(verdict_on(waiting_until(200ms).asleep(195ms)) == "pass");
  CHECK(verdict_on(waiting_until(200ms).asleep(10ms).awake(100ms)) == "pass");
}

TEST_CASE("a request lost before anything was done to the target forbids a pass") {
  const Result result = after_quiet({}, {drained().with(Request::unread(-500ms).reset(-100ms))});
  CHECK(gist_of(result) == "inconclusive");
  CHECK(result.drills[1].requests[8].excuse == Excuse::without_signal);
}

TEST_CASE("a request on a reused connection may meet its close, but not be read and then dropped") {
  const auto reused = [](const Request& request) {
    return drained().with(request.change([](Work& work) { work.reused = true; }), 2);
  };
  CHECK(verdict_on(reused(Request::unread(295ms).dropped(296ms))) == "pass");
  CHECK(verdict_on(reused(Request::read(295ms).dropped(350ms))) == "fail: dropped");
  const Story still_listening = reused(Request::unread(295ms).dropped(296ms)).closes(1s).exits(0, 1s);
  CHECK(verdict_on(still_listening, control()) == "fail: dropped");
}

}  // namespace stopdrill::test
