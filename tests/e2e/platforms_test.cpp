#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

const std::string slow = " --path '/slow?ms=300' ";
const std::string drain = slow + "-- stopdrill-target drain";

}  // namespace

TEST_CASE_METHOD(Sandbox, "every platform stops a process and says what it modelled") {
  NEEDS("jq");
  write("all.yaml",
        "command: stopdrill-target drain\nlag: 0\nmatrix:\n"
        "  platform: [docker, kubernetes, systemd, ecs, cloud-run, heroku, fly, nomad, supervisord]\n");
  check(
      {slow + "all.yaml",
       pass,
       "",
       {},
       {R"(every(.scenarios[]; .scenario.platform as $name | any(.notes[]; startswith("Modelled " + $name))))"}});
}

TEST_CASE_METHOD(Sandbox, "traffic goes on through the lag, and a pre-stop hook can cover it") {
  NEEDS("jq");
  const std::string lag = "--platform kubernetes --lag 500ms ";
  check_all({
      {lag + drain, fail, "refused-while-routed", {}, {R"(drill("routing").outcomes.refused > 0)"}},
      {lag + "--pre-stop 100ms" + drain, fail, "refused-while-routed"},
      {lag + "--pre-stop 'touch hooked; sleep 1'" + drain,
       pass,
       "",
       {},
       {R"(drill("routing") | event("signal").at_ms - event("hook-began").at_ms >= 1000)"}},
      {"--pre-stop 'exit 6'" + drain, pass, "", {"failed pre-stop hook", "exited 6"}},
      // The hook is inside the grace period, and leaves too little of it.
      {"--platform heroku --drill handler --pre-stop 900ms --grace 1s" + drain, fail, "dropped killed"},
  });
  CHECK(shell("test -e hooked").code == 0);
}

TEST_CASE_METHOD(Sandbox, "a rollout counts its 502s and what retries would have hidden") {
  NEEDS("jq", "nginx");
  check_all({
      {"--drill rollout" + slow + "-- stopdrill-target abrupt",
       fail,
       "dropped",
       {"retries would have hidden", "twice"},
       {R"(drill("rollout") | .outcomes["bad-gateway"] > 0 and event("switched").at_ms <= event("signal").at_ms)"}},
      {"--drill rollout" + drain,
       pass,
       "",
       {},
       {R"(every(drill("rollout").requests[]; .outcome == "completed"))"}},
      {"--drill rollout --platform kubernetes --lag 400ms" + drain, fail, "refused-while-routed"},
  });
}

TEST_CASE_METHOD(Sandbox, "nginx reloads without loss, and drains only on QUIT") {
  NEEDS("jq", "nginx");
  const std::string nginx = " --path /slow -- sh nginx.sh {tmp}";
  check_all({
      {"--drill reload" + nginx, pass, "", {}, {R"(drill("reload") | .signal == "HUP" and .in_flight > 0)"}},
      {"--drill handler --signal QUIT" + nginx},
      {"--drill handler" + nginx, fail, "truncated"},
  });
}

TEST_CASE_METHOD(Sandbox, "gunicorn reloads without loss") {
  NEEDS("jq", "gunicorn");
  check({"--drill reload -c 2 --path /slow -- gunicorn --workers 4 --bind 127.0.0.1:{port} wsgi:app",
         pass,
         "",
         {},
         {R"(every(drill("reload").requests[]; .outcome == "completed"))"}});
}

TEST_CASE_METHOD(Sandbox, "a reload takes the signal that is given") {
  NEEDS("jq", "nginx");
  check({"--drill reload --signal USR1 --path /slow -- sh nginx.sh {tmp}",
         pass,
         "",
         {},
         {R"(drill("reload").signal == "USR1")"}});
}

TEST_CASE_METHOD(Sandbox, "serving on without telling the client or the balancer is a warning") {
  NEEDS("jq", "node");
  const std::string routing = "--platform kubernetes --lag 700ms --drill routing ";
  check_all({
      {routing + "--ready /" + slow + "-- stopdrill-target lame-duck --delay 1500ms", pass, "(stays-ready)"},
      {routing + "--ready /healthz" + slow + "-- stopdrill-target lame-duck --delay 1500ms"},
      {"--drill handler --lag 1500ms --path /slow -- node server.js on-signal=close-only", fail,
       "refused-while-routed (no-close-notice)"},
  });
}

}  // namespace stopdrill::test
