// Servers that a careless judge gets wrong, in either direction.
#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

const std::string shop = " --path /orders -- node shop.js ";

}  // namespace

TEST_CASE_METHOD(Sandbox, "a quick failure after the signal is a loss, while the listener is open") {
  NEEDS("jq", "nginx", "node");
  const std::string late = shop + "pool=refuses delay=600 ";
  check_all({
      {late + "error=500", fail, "wrong-response", {"were sent after the signal"}},
      {late + "error=200", fail, "wrong-response"},
      {late + "error=hang-up", fail, "dropped"},
      {late + "error=cut", fail, "truncated"},
      {"--via nginx" + late + "error=hang-up", fail, "dropped", {"502"}},
  });
}

TEST_CASE_METHOD(Sandbox, "requests keep arriving through the lag on a route that is slower than it") {
  NEEDS("jq", "node");
  check({"--drill handler -c 1 --lag 1s" + shop + "latency=1500 delay=1200 pool=refuses after=400 error=500",
         fail, "wrong-response"});
}

TEST_CASE_METHOD(Sandbox, "a server that lasts through the lag only while it is busy fails") {
  NEEDS("jq", "node");
  check({"--lag 2s --drill handler,keepalive" + shop + "exit=idle",
         fail,
         "refused-while-routed",
         {},
         {R"(drill("keepalive").outcomes.refused == 1)"}});
}

TEST_CASE_METHOD(Sandbox, "an error inside a 200 is found in a body that varies") {
  NEEDS("jq", "node");
  for (const char* body : {"list", "numbers", "page", "list encoding=gzip", "numbers encoding=br"})
    check_all({{shop + "pool=cuts body=" + body, fail, "wrong-response"}, {shop + "body=" + body}});
}

TEST_CASE_METHOD(Sandbox, "a timer does not pass for a drain, and clean-up after a drain does not spoil it") {
  NEEDS("jq", "node");
  check_all({
      {shop + "timer=700", fail, "dropped", {"to exit with no work too"}},
      {shop + "timer=700 latency=0", fail, "dropped"},
      {"--drill handler" + shop + "timer=700", inconclusive, "", {"timer"}},
      {shop + "clean-up=700"},
      {"--platform ecs" + shop + "delay=700"},
  });
}

TEST_CASE_METHOD(Sandbox, "work is held past a timer that starts when the listener closes, however late") {
  NEEDS("jq", "node");
  const std::string closes_late = "--lag 0" + shop + "latency=0 busy-delay=600 ";
  check_all({{closes_late + "clean-up=700"}, {closes_late + "timer=700", fail, "dropped"}});
}

TEST_CASE_METHOD(Sandbox, "a server that exits with its first answer loses the others") {
  NEEDS("jq", "node");
  check_all({{shop + "exit=first", fail, "dropped"}, {shop + "exit=first latency=0", fail, "dropped"}});
}

TEST_CASE_METHOD(Sandbox, "requests that were sent before the signal and reset in the backlog are lost") {
  NEEDS("jq", "gunicorn");
  const std::string gunicorn = " --path /slow -- gunicorn --workers 2 --bind 127.0.0.1:{port} wsgi:app";
  check_all({
      {gunicorn, fail, "backlog-reset", {"before SIGTERM"}},
      {"--verbose --platform kubernetes --lag 500ms --pre-stop 3s" + gunicorn,
       pass,
       "",
       {"because of stopdrill's test traffic"}},
  });
}

TEST_CASE_METHOD(Sandbox, "a connection that the server leaves open goes on being used") {
  NEEDS("jq", "node");
  const std::string no_notice = "--grace 1500ms" + shop + "notice=none";
  check_all({
      {no_notice, fail, "killed (no-close-notice)", {"Connection: close"}},
      {"--drill upload " + no_notice + " latency=0", fail, "killed (no-close-notice)"},
  });
}

TEST_CASE_METHOD(Sandbox, "so does one that was idle at the signal") {
  NEEDS("jq", "node");
  const std::string left_open = shop + "idle=open ";
  check_all({
      {left_open,
       pass,
       "",
       {},
       {R"(any(scenario.drills[] | select(.longer).requests[]; .reused and .outcome == "completed"))"}},
      {left_open + "pool=refuses error=500", fail, "wrong-response", {"idle connection"}},
      // This is how Tomcat closes its idle connections.
      {"--verbose " + left_open + "pool=refuses error=hang-up",
       pass,
       "(no-close-notice)",
       {"just as the listener or the connection closed"}},
  });
}

TEST_CASE_METHOD(Sandbox, "nginx pools its connections to the target, on every version") {
  NEEDS("jq", "nginx", "node", "can:test -x " BINARY_DIR "/tools/nginx/sbin/nginx");
  launcher = GENERATE("", "env PATH=\"$BUILD/tools/nginx/sbin:$PATH\"");
  check_all({
      {"--via nginx --grace 1500ms" + shop + "notice=none", fail, "killed"},
      {"--via nginx" + shop},
      // The pool could carry these requests, but a proxy may need a new connection at any moment.
      {"--via nginx --lag 1s --drill routing" + shop + "latency=0 delay=200 notice=none idle=open", fail,
       "refused-while-routed"},
      {"--via nginx" + shop + "timer=1", fail, "dropped", {"upstream prematurely closed"}},
  });
}

TEST_CASE_METHOD(Sandbox, "instances that share a file are run again in turn") {
  NEEDS("jq", "node");
  check({shop + "pid-file=shop.pid",
         pass,
         "",
         {"again one at a time"},
         {R"(every(scenario.drills[]; .mark != "fail"))"}});
}

TEST_CASE_METHOD(Sandbox, "a pre-stop hook may itself begin the drain") {
  NEEDS("curl", "jq", "node");
  const std::string quit = "curl -s localhost:{port}/quit";
  check_all({
      {"--pre-stop '" + quit + "'" + shop},
      {"--pre-stop 'sleep 0.5; " + quit + "; sleep 1'" + shop},
      {"--pre-stop 'sleep 0.5; " + quit + "; sleep 1'" + shop + "timer=1", fail, "dropped"},
  });
}

TEST_CASE_METHOD(Sandbox, "the dependency hold waits for a route that is slower under load") {
  NEEDS("jq", "node", "redis-server");
  write("cache.yaml", R"(
services:
  redis:
    command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --dir, "{tmp}"]
dependency: {cache: "{redis}"}
command: [node, shop.js, "cache={cache}"]
path: /orders
drill: dependency
)");
  check({"cache.yaml"});
}

TEST_CASE_METHOD(Sandbox, "a WebSocket may be closed with any registered code") {
  NEEDS("jq", "node");
  const std::string closing = "--protocol websocket -- node close-frame.js ";
  check_all({
      {closing + "1014", pass, "", {}, {R"(every(drill("handler").requests[]; .close_code == 1014))"}},
      {closing + "1006", fail, "unclean-close"},
  });
}

}  // namespace stopdrill::test
