// The findings and notes about requests.
#include "judge/judged.hpp"

namespace stopdrill::test {

TEST_CASE("one request that was read and got no response fails, however normal the exit") {
  CHECK(verdict_on(abrupt()) == "fail: dropped");
  CHECK(verdict_on(abrupt().exits(0, 1ms)) == "fail: dropped");
  CHECK(verdict_on(drained().with(in_flight().reset(1ms))) == "fail: dropped");
}

TEST_CASE("a single late loss stands once a second instance shows it") {
  const Story lone = drained().with(Request::read(900ms).dropped(1s)).closes(1s).exits(0, 1s);
  CHECK(verdict_on(lone) == "inconclusive");
  CHECK(verdict_on(lone, Story(lone).again()) == "fail: dropped");
  CHECK(verdict_on(lone, drained().again()) == "inconclusive");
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
