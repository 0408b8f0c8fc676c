// The rules of evidence, and the findings about requests.
#include "judge/judged.hpp"

namespace stopdrill::test {
namespace {

Story answering(int status, std::string_view body = Request::usual_body) {
  return handler().with(in_flight().answered(270ms, status, body), 8);
}

Request held(HoldKind hold) { return in_flight().held(hold); }

Request grpc(const Request& request, int status) {
  return request.change([&](Work& work) { work.grpc_status = status; });
}

}  // namespace

TEST_CASE("work in flight that completes is a pass, which says how long a drain it shows") {
  const Result result = after_quiet({}, {drained()});
  CHECK(gist_of(result) == "pass");
  CHECK(result.drain_shown == Duration(270ms));
  CHECK(has(result.reason, "270 ms"));
}

TEST_CASE("one request that was read and got no response fails, however normal the exit") {
  CHECK(verdict_on(abrupt()) == "fail: dropped");
  CHECK(verdict_on(abrupt().exits(0, 1ms)) == "fail: dropped");
  CHECK(verdict_on(drained().with(in_flight().reset(1ms))) == "fail: dropped");
}

TEST_CASE("a request sent after the signal is owed an answer, unless the listener was just closing") {
  const auto sleeper = [](Duration sent) {
    return drained().with(Request::read(sent).dropped(1s), 2).closes(1s).exits(0, 1s);
  };
  CHECK(verdict_on(sleeper(900ms)) == "fail: dropped");
  CHECK(verdict_on(sleeper(990ms)) == "pass");
}

TEST_CASE("it is owed one however quickly it fails, while the listener is open") {
  const auto late = [](const Request& request) { return drained().with(request, 5).closes(2s).exits(0, 2s); };
  const Request read = Request::read(500ms), unseen = Request::unread(500ms);
  CHECK(verdict_on(late(read.answered(501ms, 500)), control()) == "fail: wrong-response");
  CHECK(verdict_on(late(read.begun(501ms).cut(501ms)), control()) == "fail: truncated");
  CHECK(verdict_on(late(unseen.dropped(501ms)), control()) == "fail: dropped");
  CHECK(verdict_on(late(unseen.reset(501ms)), control()) == "fail: dropped");
  CHECK(verdict_on(late(read.answered(501ms, 503))) == "pass");
}

TEST_CASE("a single late loss stands once a second instance shows it") {
  const Story lone = drained().with(Request::read(900ms).dropped(1s)).closes(1s).exits(0, 1s);
  CHECK(verdict_on(lone) == "inconclusive");
  CHECK(verdict_on(lone, Story(lone).again()) == "fail: dropped");
  CHECK(verdict_on(lone, drained().again()) == "inconclusive");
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

TEST_CASE("a pre-stop hook may itself begin the drain") {
  const Story story = handler()
                          .at(-300ms, EventKind::hook_began)
                          .closes(-290ms)
                          .with(Request::read(-330ms).answered(-30ms), 8)
                          .with(Request::unread(-280ms).refused());
  CHECK(verdict_on({.pre_stop = {.command = {"quit"}}}, story) == "pass");
}

TEST_CASE("no pass is vacuous") {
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

TEST_CASE("a stall of ours spoils the proof only if the target was still taking requests") {
  const Story stalled = drained().at(100ms, EventKind::stalled);
  CHECK(verdict_on(Story(stalled).with(Request::unread(90ms).refused())) == "pass");
  CHECK(verdict_on(Story(stalled).with(Request::read(25ms).answered(30ms)).closes(100ms)) == "inconclusive");
}

TEST_CASE("a queue of ours on a quick route is not taken for a drain") {
  const Request quick = Request::read(-101ms).answered(-100ms);
  CHECK(gist({}, {quiet(quick, quick), drained()}) == "inconclusive");
}

TEST_CASE("a hold counts only if the request stayed unanswered until we released it") {
  CHECK(verdict_on(Story(DrillName::upload).with(held(HoldKind::body).answered(201ms))) == "pass");
  CHECK(verdict_on(Story(DrillName::upload).with(held(HoldKind::body).answered(150ms))) == "inconclusive");
  CHECK(verdict_on(Story(DrillName::upload).with(held(HoldKind::body).dropped(1ms))) == "fail: dropped");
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

TEST_CASE("another status is a wrong response, once a control has not shown it") {
  CHECK(verdict_on(answering(500)) == "inconclusive");
  CHECK(verdict_on(answering(500), control()) == "fail: wrong-response");
  CHECK(verdict_on(answering(503), control()) == "fail: wrong-response");
  CHECK(verdict_on(answering(429), control().with(undisturbed(429))) == "inconclusive");
  CHECK(verdict_on(answering(500), control().with(undisturbed(429))) == "fail: wrong-response");
  CHECK(verdict_on({.requests = {{.expect_status = {200, 202}}}}, answering(202, "queued")) == "pass");
}

TEST_CASE("another body is a wrong response, and only the start of the body is truncated") {
  const std::string_view start = Request::usual_body.substr(0, 9);
  const Story with_prefix = control().set(&History::prefixes, {Request::prefix_of(start)});
  CHECK(verdict_on(answering(200, "pool shut")) == "inconclusive");
  // The body may have changed by itself in between, so it counts only if it recurs.
  CHECK(verdict_on(answering(200, "pool shut"), with_prefix) == "inconclusive");
  CHECK(verdict_on(answering(200, "pool shut"), with_prefix, answering(200, "pool shut").again()) ==
        "fail: wrong-response");
  CHECK(verdict_on(answering(200, start), with_prefix) == "fail: truncated");
}

TEST_CASE("a body that varies with no signal may vary with one, but not vanish") {
  const Story clock =
      quiet(undisturbed(200, "the time is 10:00:01"), undisturbed(200, "the time is 10:00:02"));
  const Story later = Story(DrillName::control)
                          .set(&History::controls, DrillName::handler)
                          .with(undisturbed(200, "the time is 10:00:04"), 8);
  CHECK(gist({}, {clock, answering(200, "the time is 10:00:03")}) == "pass");
  CHECK(gist({}, {clock, answering(200, ""), later}) != "pass");

  const Request same_second = undisturbed(200, "the time is 10:00:01");
  CHECK(gist({}, {quiet(same_second, same_second), answering(200, "the time is 10:00:03"), later}) == "pass");
}

TEST_CASE("a body that varies may not change its wording") {
  const auto with = [](DrillName drill, std::string_view body) {
    return Story(drill).with(in_flight().answered(270ms, 200, body), 2);
  };
  const auto control_with = [](std::string_view body) {
    return Story(DrillName::control)
        .set(&History::controls, DrillName::handler)
        .with(undisturbed(200, body), 8);
  };
  const Story ids = quiet(undisturbed(200, "saved 9f3a-11"), undisturbed(200, "saved 77c0-12"));
  const Story first = with(DrillName::handler, "error 0b1d-13"),
              second = with(DrillName::keepalive, "error 5e-14");
  const Story again = with(DrillName::handler, "error 0b1d-15").again();
  CHECK(gist({}, {ids, first, second, control_with("saved 3c3c-16"), again}) == "fail: wrong-response");
  CHECK(gist({}, {ids, first, second, control_with("error 3c3c-16")}) == "pass");
  // An id may happen to have no digit.
  CHECK(gist({}, {ids, with(DrillName::handler, "saved abcd-ef"), control_with("saved 3c3c-16"),
                  with(DrillName::handler, "saved 11aa-17").again()}) == "pass");
}

TEST_CASE("an error inside a 200 is found by the keys, words and numbers that never vary") {
  const auto verdict = [](const std::vector<std::string>& usual, const std::string& after) {
    Story undisturbed_ones = Story(DrillName::control).set(&History::controls, DrillName::handler);
    for (const std::string& body : usual) undisturbed_ones.with(undisturbed(200, body), 16);
    return gist({}, {quiet(undisturbed(200, usual[0]), undisturbed(200, usual[1])), undisturbed_ones,
                     answering(200, after), answering(200, after).again()});
  };
  const std::vector<std::string> lists{R"({"data":[{"id":1}]})", R"({"data":[{"id":2},{"id":3},{"id":4}]})"};
  CHECK(verdict(lists, R"({"data":[{"id":5},{"id":6},{"id":7}]})") == "pass");
  CHECK(verdict(lists, R"({"data":null})") == "fail: wrong-response");
  CHECK(verdict(lists, R"({"data":[{"id":5},{"id":6}],"errors":true})") == "fail: wrong-response");
  const std::vector<std::string> users{R"({"user":"ada"})", R"({"user":"max"})", R"({"user":"lin"})"};
  CHECK(verdict(users, R"({"user":"lin"})") == "pass");
  CHECK(verdict(users, R"({"user":null})") == "fail: wrong-response");
  CHECK(verdict({R"({"ids":[11,12]})", R"({"ids":[13,14,15]})"}, R"({"ids":[ ]})") == "fail: wrong-response");
  CHECK(verdict({R"({"ids":[11,12]})", R"({"ids":[13,14,15]})"}, R"({"ids":[16,17,18,19]})") == "pass");
  const std::vector<std::string> counts{R"({"code": 0, "request": 1})", R"({"code": 0, "request": 2})"};
  CHECK(verdict(counts, R"({"code": 0, "request": 3})") == "pass");
  CHECK(verdict(counts, R"({"code": 5, "request": 0})") == "fail: wrong-response");
}

TEST_CASE("a number that is odd now and then does not fail a target") {
  const Request usual = undisturbed(200, "took 0 id 1"), other = undisturbed(200, "took 0 id 2");
  const Story calm = Story(DrillName::control).set(&History::controls, DrillName::handler).with(other, 40);
  const Story fine = answering(200, "took 0 id 3");
  const Story rare = Story(fine).with(in_flight().answered(270ms, 200, "took 1 id 4"));
  CHECK(gist({}, {quiet(usual, other), calm, rare, Story(fine).again()}) == "pass");
  CHECK(gist({}, {quiet(usual, other), calm, rare, Story(rare).again()}) == "inconclusive");
}

TEST_CASE("the option --expect-body takes the place of the baseline's body") {
  const Request unmatched = in_flight().answered(270ms).change([](Work& work) { work.body_matched = false; });
  CHECK(verdict_on({.requests = {{.expect_body = "rows"}}}, answering(200, "no rows")) == "pass");
  CHECK(verdict_on({.requests = {{.expect_body = "rows"}}}, handler().with(unmatched), control(),
                   handler().with(unmatched).again()) == "fail: wrong-response");
}

TEST_CASE("a loss that also comes with no signal is not laid to the shutdown") {
  const Request flaky = Request::read(-400ms).dropped(-100ms);
  const Story one_lost = drained().with(in_flight().dropped(150ms));
  CHECK(verdict_on(one_lost, control()) == "fail: dropped");
  CHECK(verdict_on(one_lost, control().with(flaky)) == "inconclusive");
  CHECK(gist({}, {quiet(flaky, flaky), handler().with(in_flight().dropped(270ms), 8),
                  control().with(flaky)}) == "inconclusive");
}

TEST_CASE("on a baseline of 400 or above a target can fail, but pass only if that status is expected") {
  const Story missing = quiet(undisturbed(404), undisturbed(404));
  const Result result = judged({}, {missing, answering(404)});
  CHECK(gist_of(result) == "inconclusive");
  CHECK(has(result.reason, "404"));
  CHECK(gist({}, {missing, abrupt()}) == "fail: dropped");
  CHECK(gist({.requests = {{.expect_status = {404}}}}, {missing, answering(404)}) == "pass");
  CHECK(gist({}, {quiet(undisturbed(), undisturbed(429)), drained()}) == "inconclusive");
}

TEST_CASE("a redirect or a 202 can fail, but passes only if that status is expected") {
  const int status = GENERATE(302, 202);
  const Story baseline = quiet(undisturbed(status), undisturbed(status));
  const Result result = judged({}, {baseline, answering(status)});
  CHECK(gist_of(result) == "inconclusive");
  CHECK(has(result.reason, "--expect-status " + std::to_string(status)));
  CHECK(gist({}, {baseline, abrupt()}) == "fail: dropped");
  CHECK(gist({.requests = {{.expect_status = {status}}}}, {baseline, answering(status)}) == "pass");
}

TEST_CASE("a scenario with a doubt of its own cannot pass, and a failure shows the doubt too") {
  const Scenario scenario{.doubts = {"The proxy was not run."}};
  CHECK(verdict_on(scenario, drained()) == "inconclusive");
  CHECK(after_quiet(scenario, {abrupt()}).reason == "The proxy was not run.");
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
  CHECK(has(result.drills[1].summary, "1 reset (curl 56, excuse: closing-race)"));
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

TEST_CASE("those sent after it are a warning, if they waited for over 100 ms") {
  const auto waiting_until = [](Duration end) {
    return drained().with(Request::unread(25ms).reset(end)).closes(end);
  };
  CHECK(verdict_on(waiting_until(126ms)) == "pass: (backlog-reset)");
  CHECK(verdict_on(waiting_until(125ms)) == "pass");
  CHECK(verdict_on(abrupt().with(Request::unread(25ms).reset(300ms)).closes(300ms)) == "fail: dropped");
  CHECK(verdict_on(waiting_until(200ms).asleep(100ms)) == "pass: (backlog-reset)");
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

TEST_CASE("a response that had begun and was cut is truncated") {
  CHECK(verdict_on(handler().with(in_flight().begun(-29ms).cut(1ms))) == "fail: truncated");
}

TEST_CASE("behind nginx a 502 is judged by what happened upstream") {
  const auto through_nginx = [](const Request& request) {
    return drained().set(&History::proxied, true).with(request.ends(25ms, Outcome::bad_gateway, 0));
  };
  CHECK(verdict_on(through_nginx(in_flight())) == "fail: dropped");
  CHECK(verdict_on(through_nginx(Request::unread(25ms).refused())) == "pass");
}

TEST_CASE("within a routing lag, what HTTP would allow is a fault") {
  const Request refused = Request::unread(25ms).refused();
  const Request shed = Request::read(25ms).answered(26ms, 503);
  const Scenario routed{.platform = "kubernetes"};
  CHECK(verdict_on(routed, drained().with(refused)) == "fail: refused-while-routed");
  CHECK(verdict_on(routed, drained().with(shed, 2).closes(3s), control()) == "fail: refused-while-routed");
  CHECK(verdict_on(routed, drained().with(shed).closes(3s), control().with(undisturbed(503))) ==
        "inconclusive");
  CHECK(verdict_on(routed, drained().with(Request::read(1900ms).answered(2200ms)).closes(2100ms)) == "pass");
  CHECK(verdict_on({.platform = "ecs"}, drained().with(refused)) == "pass");
}

TEST_CASE("the routing lag runs from the start of the pre-stop hook") {
  const Story routing =
      Story(DrillName::routing).at(-1s, EventKind::hook_began).with(Request::unread(-500ms).refused());
  CHECK(verdict_on({.lag = 2s}, drained(), routing) == "fail: refused-while-routed");
}

TEST_CASE("in a rollout or a reload every request must complete") {
  const DrillName drill = GENERATE(DrillName::rollout, DrillName::reload);
  CHECK(verdict_on({.drills = {drill}}, drained(drill)) == "pass");
  CHECK(verdict_on({.drills = {drill}}, drained(drill).with(Request::unread(25ms).refused())) ==
        "fail: refused-while-routed");
}

TEST_CASE("hanging up on a dependency is a fault only if a request then gets an error") {
  const auto hanging_up = [](int status) {
    return Story(DrillName::dependency)
        .at(2ms, EventKind::dependency_closed, "redis")
        .with(held(HoldKind::dependency).answered(201ms, status));
  };
  const Story timing_out = control(DrillName::dependency).with(undisturbed(500));
  CHECK(verdict_on(hanging_up(200)) == "pass");
  CHECK(verdict_on(hanging_up(500), control(DrillName::dependency)) == "fail: dependency-closed");
  CHECK(verdict_on(hanging_up(500), timing_out) == "inconclusive");
  CHECK(verdict_on(hanging_up(500), timing_out, drained()) == "pass");
  CHECK(verdict_on(hanging_up(500), control(DrillName::dependency), answering(500), control()) ==
        "fail: dependency-closed");
}

TEST_CASE("serving on without telling the client or the balancer is a warning") {
  const Story served_again = drained().at(270ms, EventKind::served_again);
  CHECK(verdict_on(served_again) == "pass: (no-close-notice)");
  CHECK(verdict_on({.protocol = Protocol::h2c}, served_again) == "pass: (no-goaway)");
  CHECK(verdict_on({.ready = "/healthz", .lag = 2s}, drained(),
                   Story(DrillName::routing).at(1900ms, EventKind::stayed_ready)) == "pass: (stays-ready)");
}

TEST_CASE("an endless stream must be ended cleanly, however soon") {
  const auto open = [](const Request& request, int status) {
    return request.begun(-29ms, status).change([](Work& work) { work.event_stream = true; });
  };
  const auto verdict = [&](Protocol protocol, int status, bool clean) {
    const Request sample = open(Request::read(-30ms), status).answered(-10ms);
    const Request stream = open(in_flight(), status);
    return gist({.protocol = protocol},
                {quiet(sample, sample), handler().with(clean ? stream.answered(1ms) : stream.cut(1ms), 8)});
  };
  CHECK(verdict(Protocol::sse, 200, true) == "pass");
  CHECK(verdict(Protocol::sse, 200, false) == "fail: truncated");
  CHECK(verdict(Protocol::websocket, 101, true) == "pass");
  CHECK(verdict(Protocol::websocket, 101, false) == "fail: unclean-close");
}

TEST_CASE("a gRPC call owes the baseline's grpc-status, unless it was sent after the signal") {
  const Request ok = grpc(undisturbed(), 0);
  const auto verdict = [&](const Request& call) {
    return gist({.protocol = Protocol::grpc},
                {quiet(ok, ok), handler().with(grpc(Request::read(-60ms).answered(240ms), 0)).with(call),
                 Story(DrillName::control).set(&History::controls, DrillName::handler).with(ok)});
  };
  CHECK(verdict(grpc(Request::read(-60ms).answered(1ms), 14)) == "fail: wrong-response");
  CHECK(verdict(grpc(Request::read(1ms).answered(100ms), 1)) == "pass");
  CHECK(verdict(Request::read(-60ms).dropped(1ms)) == "fail: dropped");
}

TEST_CASE("where the target's sockets are out of sight, a partial loss is not overstated") {
  const auto unseen = [] { return handler().set(&History::has_socket_evidence, false); };
  const Request lost = Request::unread(-100ms).dropped(1ms);
  const Request served = Request::unread(-100ms).answered(200ms);
  CHECK(verdict_on(unseen().with(served, 8)) == "pass");
  CHECK(verdict_on(unseen().with(lost, 8)) == "fail: dropped");
  CHECK(verdict_on(unseen().with(served).with(lost, 7)) == "fail: dropped");
  // Here they may have waited unread in a queue that production would not have.
  CHECK(verdict_on({.platform = "ecs"}, unseen().with(served).with(lost, 7)) == "inconclusive");
}

TEST_CASE("a request that may change state is counted") {
  CHECK(after_quiet({.requests = {{.method = "POST"}}}, {drained()}).notes ==
        std::vector<std::string>{"POST / was sent 10 times."});
}

}  // namespace stopdrill::test
