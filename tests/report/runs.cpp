#include "report/runs.hpp"

#include "report/json_keys.hpp"

namespace stopdrill::test {
namespace {

constexpr Time signalled = 400ms;

JudgedDrill lifetime(DrillName name, Exit exit, Mark mark, const std::string& summary) {
  JudgedDrill history;
  history.name = name;
  history.listener = "127.0.0.1:8080";
  history.events = {{0ms, EventKind::started},
                    {signalled, EventKind::signal, "TERM"},
                    {signalled + 1ms, EventKind::listener_closed},
                    {signalled + exit.after, EventKind::exited}};
  history.exit = exit;
  history.tree = {{100, "stopdrill-target", Runtime::cpp}};
  history.log = {{5ms, "listening on 127.0.0.1:8080"}};
  history.mark = mark;
  history.summary = summary;
  return history;
}

JudgedWork request(Time sent, Time ended, Outcome outcome, int curl) {
  JudgedWork work{{outcome}, {.sent = sent, .ended = ended, .ending = outcome, .curl = curl}};
  work.lost = outcome != Outcome::completed && outcome != Outcome::refused;
  if (outcome != Outcome::refused) work.read = sent + 1ms;
  if (outcome == Outcome::completed) work.status = 200;
  return work;
}

Result result_of(const std::string& strategy, JudgedDrill handler, Verdict verdict) {
  JudgedDrill quiet = lifetime(DrillName::quiet, {.code = 0, .after = 2ms}, Mark::ok, "exited 0 after 2 ms");
  quiet.requests.assign(2, request(90ms, 390ms, Outcome::completed, 0));
  return {.scenario = {.name = strategy,
                       .target = {.command = {"stopdrill-target", strategy}},
                       .requests = {{.path = "/slow?ms=300"}}},
          .drills = {std::move(handler), quiet},
          .took = 700ms,
          .verdict = verdict,
          .final_verdict = verdict};
}

Result repeated(Result result, const std::string& name, Duration slower) {
  result.scenario.name = name;
  result.scenario.repeat = 3;
  result.drills[0].exit->after += slower;
  for (const int repeat : {1, 2}) {
    JudgedDrill next = result.drills[0];
    next.repeat = repeat;
    next.exit->after += repeat * 2ms;
    next.requests.erase(next.requests.begin(), next.requests.begin() + repeat);
    result.drills.push_back(next);
  }
  for (Finding& finding : result.findings) finding.repeats = 3;
  return result;
}

}  // namespace

Result abrupt(int requests) {
  const std::string count = std::to_string(requests);
  JudgedDrill handler = lifetime(DrillName::handler, {.signal = Signal::term, .after = 1200us}, Mark::fail,
                                 count + " in flight: " + count + " empty reply (curl 52)");
  for (int i = 0; i < requests; ++i)
    handler.requests.push_back(
        request(signalled - 30ms + 8000us * i / requests, signalled + 1ms, Outcome::empty_reply, 52));
  Result result = result_of("abrupt", handler, Verdict::fail);
  result.findings = {
      {.id = FindingId::dropped,
       .drills = {DrillName::handler},
       .message = count + " of " + count + " requests that the server had read got no response.",
       .evidence = {"It closed its listener 1 ms after SIGTERM, and died of SIGTERM after 1 ms.",
                    "Behind nginx each of these is a 502."},
       .runtime = Runtime::cpp,
       .cause = "It has no handler for the signal.",
       .fix = "Wait on a `signal_set`, close the acceptor and the idle connections, and let "
              "`io_context::run` return by itself."}};
  return result;
}

Result drain(int requests) {
  JudgedDrill handler = lifetime(DrillName::handler, {.code = 0, .after = 280ms}, Mark::ok,
                                 std::to_string(requests) + " in flight: all completed");
  for (int i = 0; i < requests; ++i) {
    const Time sent = signalled - 30ms + 8000us * i / requests;
    handler.requests.push_back(request(sent, sent + 300ms, Outcome::completed, 0));
  }
  handler.requests.push_back(request(signalled + 25ms, signalled + 26ms, Outcome::refused, 7));
  handler.log.push_back({signalled + 1ms, "draining"});
  handler.drain_shown = 270ms;
  Result result = result_of("drain", handler, Verdict::pass);
  result.reason = "It has shown a drain of 270 ms.";
  return result;
}

Run run_of(std::vector<Result> results) {
  Run run{.version = "0.1.0", .started = "2026-01-02T03:04:05Z", .took = 800ms, .verdict = Verdict::pass};
  for (const Result& result : results) run.verdict = std::max(run.verdict, result.final_verdict);
  run.scenarios = std::move(results);
  return run;
}

Run gate() {
  Result expected = abrupt(), surprise = drain(), quick = drain(0);
  expected.scenario.expect = surprise.scenario.expect = Expectation{.verdict = Verdict::fail};
  expected.final_verdict = Verdict::pass;
  surprise.scenario.name = "surprise";
  surprise.final_verdict = Verdict::fail;
  surprise.unmet = {"the verdict was pass, not fail."};
  quick.scenario.name = "quick";
  quick.verdict = quick.final_verdict = Verdict::inconclusive;
  quick.reason = "No request outlived the signal. Give a slower route with --path.";
  quick.drills[0].mark = Mark::unproved;
  quick.drills[0].summary = "nothing in flight";
  const Result broken{.scenario = {.name = "broken"},
                      .error = "it exited 1 before it listened",
                      .error_log = {"no such table"}};
  return run_of({drain(), expected, surprise, quick, broken});
}

Run comparison() {
  Run run = run_of(
      {repeated(abrupt(), "abrupt", 0s), repeated(drain(), "lame-duck", 1s), repeated(drain(), "drain", 0s)});
  run.comparison = true;
  return run;
}

Run hostile() {
  Run run = run_of({abrupt()});
  Result& result = run.scenarios[0];
  run.files = run.arguments = {"a"};
  result.notes = result.unmet = result.error_log = result.scenario.request().headers = {"A: "};
  for_each_string(run, [](std::string& text, const auto&) {
    text +=
        "]]></pre><script>x</script>\"'&\x1b[2J\x1b]0;title\a\xff\xc2\x9b\r\n```\n# [a](b) | @you $(touch "
        "ran) `touch ran`";
  });
  result.scenario.platform = "process";
  return run;
}

}  // namespace stopdrill::test
