#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

const std::string slow = " --path '/slow?ms=300' ";

std::string on(const std::string& strategy) { return slow + "-- stopdrill-target " + strategy; }

}  // namespace

TEST_CASE_METHOD(Sandbox, "each faulty strategy fails for its own reason") {
  NEEDS("jq");
  check_all({
      {on("abrupt"),
       fail,
       "dropped",
       {"empty reply (curl 52)", "stopdrill explain dropped", "listening on"},
       {R"(drill("handler") | .in_flight == 8 and .outcomes["empty-reply"] == 8)",
        R"(drill("handler").exit | .code == null and .signal == "TERM" and .killed == false)",
        R"(every(drill("handler").requests[] | select(.outcome == "empty-reply"); .curl == 52 and .status == 0))",
        R"(finding("dropped") | .drills == ["handler", "keepalive"] and (.cause | test("no handler")) and .fix != "")"}},
      {on("panic"), fail, "crashed dropped", {}, {R"(drill("handler").exit.code == 2)"}},
      {on("unawaited"), fail, "dropped", {}, {R"(drill("handler").exit.code == 0)"}},
      {on("cancel"), fail, "wrong-response", {}, {R"(any(drill("handler").requests[]; .status == 500))"}},
      {"--grace 600ms --path '/slow?ms=1200' -- stopdrill-target deaf",
       fail,
       "dropped killed",
       {"never closed its listener"},
       {R"(drill("quiet").exit | .killed and .signal == "KILL" and .after_ms >= 600)"}},
      {on("sleepy"), fail, "dropped"},
      {on("deadline --timeout 50ms"), fail, "crashed dropped", {"drain timed out"}},
  });
}

TEST_CASE_METHOD(Sandbox, "each correct strategy passes, and the drain is shown") {
  NEEDS("jq");
  for (const char* strategy : {"drain", "deadline", "lame-duck --delay 200ms", "prefork", "handoff"})
    check({on(strategy),
           pass,
           "",
           {"It finished the work in flight"},
           {R"(scenario.drain_shown_ms >= 50 and ran("quiet") and ran("keepalive"))",
            R"(drill("handler") | .in_flight == 8 and .outcomes.completed >= 8 and .exit.code == 0)",
            R"(any(drill("handler").requests[]; .reused))"}});
}

TEST_CASE_METHOD(Sandbox, "behind nginx a dropped request is a 502 with the reason that nginx gave") {
  NEEDS("jq", "nginx");
  check(
      {"--via nginx" + on("abrupt"),
       fail,
       "dropped",
       {"upstream prematurely closed"},
       {R"(drill("handler") | .outcomes["bad-gateway"] >= 8 and any(.requests[]; .status == 502 and .curl == 0))"}});
}

TEST_CASE_METHOD(Sandbox, "a quick route is held by other means") {
  NEEDS("jq");
  check_all({
      {"-- stopdrill-target drain", pass, "", {}, {R"(any(drill("upload").requests[]; .hold == "body"))"}},
      {"-- stopdrill-target abrupt", fail, "dropped"},
      {"--hold 700ms -- stopdrill-target drain", pass, "", {}, {"scenario.drain_shown_ms >= 700"}},
      {"--hold 700ms -- stopdrill-target deadline --timeout 300ms", fail, "crashed dropped"},
      {"--drill handler -- stopdrill-target drain", inconclusive, "", {"--path"}},
      {"--drill handler --hold 2s" + on("drain"), inconclusive},
  });
}

TEST_CASE_METHOD(Sandbox, "each hold tells a drain from a drop") {
  NEEDS("jq");
  const std::string upload = "--drill upload --path /upload -d some-data -- stopdrill-target ";
  const std::string download = "--path '/bytes?n=8000000' -- stopdrill-target ";
  check_all({
      {upload + "drain", pass, "", {}, {R"(drills == "quiet upload")"}},
      {upload + "abrupt", fail, "dropped"},
      {download + "drain", pass, "", {}, {R"(drill("download") | .in_flight > 0 and .mark == "ok")"}},
      {"--drill download " + download + "abrupt",
       fail,
       "truncated",
       {},
       {R"(drill("download").outcomes.truncated > 0)"}},
      {"--drill handler --path '/stream?ms=300' -- stopdrill-target abrupt",
       fail,
       "truncated",
       {},
       {R"(any(drill("handler").requests[]; .outcome == "truncated" and .curl == 18 and .status == 200))"}},
      // HTTP lets a server drop half a head, and a frozen target can only be shown to fail.
      {"--drill head -- stopdrill-target abrupt", inconclusive},
      {"--drill frozen -- stopdrill-target abrupt", fail, "dropped"},
      {"--drill frozen -- stopdrill-target drain", inconclusive},
  });
}

TEST_CASE_METHOD(Sandbox, "the drills that are not run by default") {
  NEEDS("jq", "node");
  check_all({
      {"--drill silent" + on("drain")},
      {"--drill silent --grace 500ms -- node server.js on-signal=close-only",
       fail,
       "killed",
       {"silent connection"}},
      {"--drill stuck --grace 600ms" + on("drain"), fail, "killed"},
      {"--drill stuck --path /slow -- node server.js on-signal=die"},
      {"--drill twice --path /slow -- node server.js"},
      {"--drill handler,twice --path /slow -- node server.js once=1", pass, "(dropped)"},
      {"--drill startup" + on("drain")},
      {"--drill startup --grace 500ms -- sh -c 'trap \"\" TERM; sleep 0.4; exec stopdrill-target deaf'",
       fail,
       "killed",
       {},
       {R"(drill("startup") | .mark == "fail" and all(.events[]; .kind != "ready"))"}},
  });
}

TEST_CASE_METHOD(Sandbox, "all drills are those that apply, without rollout and reload") {
  NEEDS("jq");
  check({"--drill all --grace 1s" + on("drain"),
         fail,
         "killed",
         {},
         {R"(drills == "frozen handler head keepalive quiet silent startup stuck twice upload")",
          R"(finding("killed").drills == ["stuck"])"}});
}

TEST_CASE_METHOD(Sandbox, "each signal and each fixed time gets drills of its own") {
  NEEDS("jq");
  check_all({
      {"--signal sigterm,2,Hup" + on("drain"),
       pass,
       "",
       {},
       {R"([scenario.drills[] | select(.name == "handler").signal] == ["TERM", "INT", "HUP"])"}},
      {"--signal SIGQUIT,usr1" + on("abrupt"),
       fail,
       "dropped",
       {},
       {R"(every(scenario.drills[]; .exit.signal == .signal))"}},
      {"--signal 9" + on("drain"), fail, "dropped", {"SIGKILL cannot be handled"}},
      {"--drill handler --at 200ms,0.4s --path '/slow?ms=900' -- stopdrill-target drain",
       pass,
       "",
       {},
       {R"([scenario.drills[].at_ms | values] == [200, 400])",
        R"(every(scenario.drills[] | select(.at_ms); event("signal").at_ms - .requests[0].sent_ms >= .at_ms - 1))"}},
  });
}

TEST_CASE_METHOD(Sandbox, "the baseline must be a success") {
  NEEDS("jq", "node");
  check_all({
      {"--path /mistyped -- stopdrill-target drain", inconclusive, "", {"already gets status 404", "--path"}},
      {"--path /mistyped -- stopdrill-target abrupt", fail, "dropped"},
      {"--path /private -- node server.js", inconclusive, "", {"already gets status 401", "-H"}},
      {"--path /private --expect-status 200,401 -- node server.js"},
      {"--path /moved -- node server.js", inconclusive, "", {"redirect (302)"}},
      {"--path /moved --expect-status 302 -- node server.js"},
      {"--path /accepted -- node server.js", inconclusive, "", {"gets status 202"}},
      {"--expect-status 201" + on("drain"), inconclusive, "", {"already gets status 200"}},
      {"--expect-body 'done after \\d+'" + on("drain")},
      {"--expect-body goodbye" + on("drain"), inconclusive, "", {"--expect-body does not match"}},
  });
}

TEST_CASE_METHOD(Sandbox, "an odd answer is a fault only if it does not come without a signal") {
  NEEDS("jq", "node");
  check_all({
      {"--path /apology -- node server.js", fail, "wrong-response", {}, {R"(ran("control"))"}},
      {"--path /receipt -- node server.js", fail, "wrong-response"},
      {"--path /ticket -- node server.js", fail, "wrong-response"},
      {"--path /token -- node server.js"},
      {"--path /clock -- node server.js"},
      {"--path /limited -- node server.js", inconclusive, "", {"429"}},
  });
}

TEST_CASE_METHOD(Sandbox, "a blocked event loop does not pass for a drain") {
  NEEDS("jq", "node");
  check({"--path /blocking -- node server.js on-signal=die", fail, "dropped"});
  check({"--platform ecs -c 1 --path /blocking -- node server.js on-signal=die", fail, "dropped"});
}

TEST_CASE_METHOD(Sandbox, "libcurl neither retries in silence nor takes a cut head for a success") {
  NEEDS("jq", "node");
  check(
      {"--drill handler --path '/slow?n={n}' -- node server.js on-signal=hang-up record=seen",
       fail,
       "dropped",
       {},
       {R"(every(drill("handler").requests[] | select(.reused); .outcome == "empty-reply" and .curl == 52))"}});
  CHECK(std::stoi(output_of("grep -c /slow seen")) >= 10);
  CHECK(output_of("grep /slow seen | sort | uniq -d").empty());

  check({"--drill handler --path /slow -- node server.js on-signal=cut-head",
         fail,
         "truncated",
         {},
         {R"(drill("handler").outcomes | .truncated == 8 and .completed == null)"}});
}

TEST_CASE_METHOD(Sandbox, "a method that changes state is announced, numbered and counted") {
  NEEDS("jq", "node");
  check({"-X PUT -d '{\"id\": {n}}' --path '/slow?n={n}' -- node server.js record=seen",
         pass,
         "",
         {"may change state, and will be sent many times", "was sent"},
         {R"(ran("upload") and every(scenario.drills[]; .alone))"}});
  CHECK(output_of("cut -d= -f1 seen | sort -u") == "GET /\nPUT /slow?n\n");
  CHECK(output_of("grep PUT seen | sort | uniq -d").empty());
}

TEST_CASE_METHOD(Sandbox, "the way that a target exits is judged") {
  NEEDS("jq", "node");
  const std::string server = " --path /slow -- node server.js ";
  check_all({
      {server + "exit=143"},
      {server + "exit=3", fail, "crashed", {"exited 3"}, {R"(finding("crashed").runtime == "node")"}},
      {"--allow crashed" + server + "exit=3", pass, "(crashed)"},
      {"--max-exit 100ms" + server, fail, "over-budget"},
      {"--max-exit 9s" + server},
      {"--drill keepalive --grace 1s" + server + "on-signal=close-only", fail, "killed", {"idle connection"}},
      {slow + "-- sh -c 'stopdrill-target drain; true'",
       fail,
       "orphans",
       {},
       {R"(finding("orphans").runtime == "shell")"}},
  });
}

TEST_CASE_METHOD(Sandbox, "a warning fails only a strict run") {
  NEEDS("jq", "node");
  const std::string lingers = "--drill handler --path /slow -- node server.js linger=3200";
  check_all({{lingers, pass, "(slow-exit)"}, {"--strict " + lingers, fail, "slow-exit"}});
}

TEST_CASE_METHOD(Sandbox, "a fault in one repeat fails the run") {
  NEEDS("jq");
  // With one instance at a time, the second to start is the handler drill of the first repeat.
  check({"--repeat 3 --jobs 1 --drill handler" + slow +
             "-- sh -c 'mkdir first || ! mkdir second || exec stopdrill-target unawaited; "
             "exec stopdrill-target drain'",
         fail,
         "dropped",
         {"1 of 3"},
         {R"(finding("dropped").repeats == 1 and (scenario.drills | length) == 6)"}});
}

TEST_CASE_METHOD(Sandbox, "what a clean stop must leave behind is checked") {
  NEEDS("jq");
  const std::string logs =
      slow +
      "-- sh -c 'trap \"kill \\$!; wait; echo first; echo second; touch {tmp}/saved; exit 0\" TERM;"
      " echo early; stopdrill-target drain & wait'";
  check_all({
      {"--expect-log first --expect-log 'sec.nd' --after 'test -e {tmp}/saved'" + logs},
      {"--expect-log second --expect-log first" + logs,
       fail,
       "cleanup-failed",
       {"after the one for 'second'"}},
      {"--expect-log early" + logs, fail, "cleanup-failed"},
      {"--after 'echo still registered; exit 5'" + on("drain"),
       fail,
       "cleanup-failed",
       {"exited 5", "still registered"}},
      {"--drill quiet --timeout 700ms --after 'sleep 600' -- stopdrill-target drain",
       fail,
       "cleanup-failed",
       {"did not finish"}},
  });
}

}  // namespace stopdrill::test
