// The findings about exits, their causes, and how findings become a verdict.
#include "judge/judged.hpp"

namespace stopdrill::test {
namespace {

Story in_repeat(int repeat, Story story) { return story.set(&History::repeat, repeat); }

Verdict final_verdict(const Expectation& expect, const Story& story) {
  return after_quiet({.expect = expect}, {story}).final_verdict;
}

}  // namespace

TEST_CASE("0, death by our signal and 128 + our signal are normal; anything else is a crash") {
  CHECK(verdict_on(drained().exits(143, 271ms)) == "pass");
  CHECK(verdict_on(drained().dies(Signal::term, 271ms)) == "pass");
  CHECK(verdict_on(drained().exits(1, 271ms)) == "fail: crashed");
  CHECK(verdict_on(drained().exits(130, 271ms)) == "fail: crashed");
  CHECK(verdict_on(drained().dies(Signal::kill, 271ms)) == "fail: crashed");
  CHECK(verdict_on(drained().at(100ms, EventKind::signal, "INT").exits(130, 271ms)) == "pass");
  CHECK(verdict_on(abrupt().exits(2, 1ms)) == "fail: crashed dropped");
}

TEST_CASE("a summary calls it an exit when our signal ends the target, and a death when another does") {
  const auto summary = [](Signal signal) {
    return judged({}, {quiet().dies(signal, 1ms)}).drills.at(0).summary;
  };
  CHECK(summary(Signal::term) == "exited on SIGTERM after 1 ms");
  CHECK(summary(Signal::kill) == "died of SIGKILL after 1 ms");
}

TEST_CASE("a second signal from the user's own schedule does not turn a loss into a warning") {
  CHECK(verdict_on(abrupt().at(1ms, EventKind::signal, "TERM")) == "fail: dropped");
}

TEST_CASE("a kill is no crash, and says what held the target") {
  const Story idle = Story(DrillName::keepalive).killed().set(&History::open_connections, 2);
  const Result result = after_quiet({}, {drained(), idle});
  CHECK(gist_of(result) == "fail: killed");
  CHECK(has(result.findings.at(0).evidence.at(0), "2 idle connections"));
  CHECK(has(after_quiet({}, {drained().deaf()}).findings.at(0).evidence.at(0), "listener"));
}

TEST_CASE("a kill that only our own arrivals brought about is inconclusive") {
  const auto working_until = [](Duration last) {
    return drained()
        .with(Request::read(100ms).answered(last))
        .with(Request::read(900ms).dropped(10s))
        .closes(1s);
  };
  CHECK(verdict_on(working_until(9900ms).killed()) == "inconclusive");
  CHECK(verdict_on(working_until(400ms).killed()) == "fail: dropped killed");
}

TEST_CASE("what our sweep of the orphans cuts is not reported again") {
  const Story wrapped = handler()
                            .with(in_flight().dropped(202ms), 8)
                            .dies(Signal::term, 1ms)
                            .at(201ms, EventKind::swept)
                            .set(&History::survivors, {{8, "node server.js", Runtime::node}});
  const Result result = after_quiet({}, {wrapped});
  CHECK(gist_of(result) == "fail: orphans");
  CHECK(has(result.findings.at(0).message, "node server.js"));
}

TEST_CASE("the option --max-exit bounds the exit, but not the time for which we held work back") {
  CHECK(verdict_on({.max_exit = 300ms}, drained().exits(0, 300ms)) == "pass");
  CHECK(verdict_on({.max_exit = 300ms}, drained().exits(0, 301ms)) == "fail: over-budget");
  const Story upload = Story(DrillName::upload).with(in_flight().held(HoldKind::body).answered(201ms));
  CHECK(verdict_on({.max_exit = 150ms}, upload) == "pass");
  CHECK(verdict_on({.max_exit = 150ms}, Story(upload).exits(0, 1s)) == "fail: over-budget");
}

TEST_CASE("lingering for over 3 s with no work left is a warning, and the routing lag is work") {
  CHECK(verdict_on(drained().exits(0, 3270ms)) == "pass");
  CHECK(verdict_on(drained().exits(0, 3271ms)) == "pass: (slow-exit)");
  CHECK(verdict_on({.lag = 2s}, drained().exits(0, 4s)) == "pass");
  // On a busy machine it may wait that long for a processor.
  CHECK(verdict_on(drained().asleep(260ms).awake(1s).awake(4s).exits(0, 4100ms)) == "pass");
  CHECK(verdict_on(drained().awake(280ms).asleep(4s).exits(0, 4100ms)) == "pass: (slow-exit)");
}

TEST_CASE("each --expect-log must match, and --after must succeed") {
  const Scenario logging{.expect_log = {"draining", "bye"}};
  const auto first = [](Story story) { return story.at(1ms, EventKind::log_matched, "draining"); };
  const auto both = [&](const Story& story) { return first(story).at(1ms, EventKind::log_matched, "bye"); };
  CHECK(gist(logging, {both(quiet()), both(drained())}) == "pass");
  const Result result = judged(logging, {both(quiet()), first(drained())});
  CHECK(gist_of(result) == "fail: cleanup-failed");
  CHECK(has(result.findings.at(0).message, "'bye'"));
  CHECK(verdict_on({.after = "false"}, drained().at(1s, EventKind::after_failed, "exited 1")) ==
        "fail: cleanup-failed");
}

TEST_CASE("silent, stuck and startup pass on a normal exit in time") {
  const DrillName drill = GENERATE(DrillName::silent, DrillName::stuck, DrillName::startup);
  CHECK(verdict_on({.drills = {drill}}, Story(drill)) == "pass");
  CHECK(verdict_on({.drills = {drill}}, Story(drill).killed()) == "fail: killed");
  CHECK(verdict_on({.drills = {drill}}, setup_failure(drill)) == "inconclusive");
  CHECK(verdict_on({.drills = {drill, DrillName::handler}}, Story(drill),
                   setup_failure(DrillName::handler)) == "inconclusive");
}

TEST_CASE("giving up on stuck work is no loss") {
  CHECK(verdict_on({.drills = {DrillName::stuck}}, Story(DrillName::stuck).with(in_flight().dropped(5s))) ==
        "pass");
}

TEST_CASE("losses on a second signal are warnings, unless the platform repeats its signal") {
  CHECK(verdict_on({.all_drills = true}, drained(), abrupt(DrillName::twice)) == "pass: (dropped)");
  CHECK(verdict_on({.platform = "heroku", .all_drills = true}, drained(), abrupt(DrillName::twice)) ==
        "fail: dropped");
  CHECK(verdict_on({.all_drills = true}, setup_failure(DrillName::handler), abrupt(DrillName::twice)) ==
        "inconclusive: (dropped)");
}

TEST_CASE("a crash beside other instances counts only if it recurs alone") {
  const Story crash = drained().exits(1, 271ms);
  CHECK(verdict_on(Story(crash).beside_others()) == "inconclusive");
  CHECK(verdict_on(Story(crash).beside_others(), Story(crash).again()) == "fail: crashed");
  CHECK(verdict_on(abrupt().beside_others()) == "fail: dropped");
}

TEST_CASE("a wrong response beside other instances counts only if it recurs alone") {
  const Story wrong = handler().with(in_flight().answered(270ms, 500));
  CHECK(verdict_on(Story(wrong).beside_others(), control(), Story(wrong).again()) == "fail: wrong-response");
  CHECK(verdict_on(Story(wrong).beside_others(), control(), drained().again()) == "pass");
}

TEST_CASE("if a crash does not recur alone, every drill is run again in turn") {
  const Story crash = drained().exits(1, 271ms).beside_others(),
              other = drained(DrillName::keepalive).beside_others();
  CHECK(verdict_on(crash, other, drained().again()) == "inconclusive");
  const Result result =
      after_quiet({}, {crash, other, drained().again(), drained(DrillName::keepalive).again()});
  CHECK(gist_of(result) == "pass");
  CHECK(result.drills[1].mark == Mark::unproved);
  CHECK(has(result.notes.at(0), "side by side"));
}

TEST_CASE("the option --strict makes warnings fail, and --allow makes one finding a warning") {
  using enum FindingId;
  const Story lingering = drained().exits(0, 5s);
  CHECK(verdict_on({.strict = true}, lingering) == "fail: slow-exit");
  CHECK(verdict_on({.strict = true, .allow = {slow_exit}}, lingering) == "pass: (slow-exit)");
  CHECK(verdict_on({.allow = {dropped}}, abrupt()) == "pass: (dropped)");
  CHECK(verdict_on({.allow = {dropped}}, abrupt().exits(2, 1ms)) == "fail: crashed (dropped)");
  CHECK(verdict_on({.allow = {crashed}}, handler().exits(2, 1ms)) == "inconclusive: (crashed)");
}

TEST_CASE("one cause is reported once, in the words of the drill that shows it best") {
  const Result result =
      after_quiet({}, {Story(DrillName::keepalive).with(in_flight().dropped(1ms)), abrupt()});
  REQUIRE(result.findings.size() == 1);
  CHECK(result.findings[0].drills == std::vector{DrillName::handler, DrillName::keepalive});
  CHECK(result.drills.at(result.findings[0].drill_index).name == DrillName::handler);
  CHECK(has(result.findings[0].message, "8 of 8"));
}

TEST_CASE("the verdict is the worst of the repeats, and a finding says how many showed it") {
  const auto three = [](const Story& first, const Story& second, const Story& third) {
    return judged({.repeat = 3}, {quiet(), first, in_repeat(1, quiet()), in_repeat(1, second),
                                  in_repeat(2, quiet()), in_repeat(2, third)});
  };
  const Story brief = handler().with(in_flight().answered(60ms), 8);
  CHECK(three(drained(), brief, drained()).drain_shown == Duration(60ms));
  CHECK(gist_of(three(drained(), setup_failure(DrillName::handler), drained())) == "inconclusive");
  CHECK(gist_of(three(abrupt(), setup_failure(DrillName::handler), drained())) == "fail: dropped");
  CHECK(three(abrupt(), drained(), abrupt()).findings.at(0).repeats == 2);
}

TEST_CASE("a drain on one signal proves nothing for another") {
  const auto on_int = [](Story story) { return story.set(&History::signal, Signal::interrupt); };
  CHECK(verdict_on(drained(), on_int(quiet()), on_int(setup_failure(DrillName::handler))) == "inconclusive");
}

TEST_CASE("expect sets the final verdict, and leaves the verdict as observed") {
  using enum Verdict;
  const Expectation loss{fail, {FindingId::dropped}, {Outcome::empty_reply}};
  CHECK(after_quiet({.expect = loss}, {abrupt()}).verdict == fail);
  CHECK(final_verdict(loss, abrupt()) == pass);
  CHECK(final_verdict(loss, abrupt().exits(2, 1ms)) == pass);
  CHECK(final_verdict(loss, drained()) == fail);
  CHECK(after_quiet({.expect = loss}, {drained()}).unmet.size() == 3);
  CHECK(final_verdict({fail, {FindingId::killed}}, abrupt()) == fail);
  CHECK(final_verdict({fail, {}, {Outcome::bad_gateway}}, abrupt()) == fail);
  CHECK(final_verdict({inconclusive}, setup_failure(DrillName::handler)) == pass);
}

TEST_CASE("a run that was cut short never passes, whatever was expected") {
  for (const Story& story : {drained(), abrupt()}) {
    const Result whole = after_quiet({}, {story});
    Recording cut_short = recording_of(whole);
    cut_short.scenario.expect = Expectation{whole.verdict};
    cut_short.error = "the run was interrupted";
    const Result result = judge(cut_short);
    CHECK(result.verdict != Verdict::pass);
    CHECK(result.final_verdict != Verdict::pass);
  }
}

}  // namespace stopdrill::test
