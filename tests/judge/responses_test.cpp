// Comparing statuses and bodies with those given with no signal.
#include "judge/judged.hpp"

namespace stopdrill::test {
namespace {

Request grpc(const Request& request, int status) {
  return request.change([&](Work& work) { work.grpc_status = status; });
}

}  // namespace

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

}  // namespace stopdrill::test
