// Real programs with one fault each, and the cause that the report must give.
#include <fmt/format.h>

#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

/// A condition on a finding's cause and fix.
std::string says(const std::string& id, const std::string& pattern) {
  return fmt::format(R"(finding("{}") | .cause + " " + .fix | test("{}"))", id, pattern);
}

std::string avoids(const std::string& id, const std::string& pattern) { return says(id, pattern) + " | not"; }

}  // namespace

TEST_CASE_METHOD(Sandbox, "the cause tells a drain deadline from a fixed wait and from an endless stream") {
  NEEDS("jq", "node");
  const std::string slow = "--drill handler --path '/?ms=2000' -- node causes.js ";
  check_all({
      {slow + "deadline", fail, "dropped", {}, {says("dropped", "own drain deadline.*until 1(.[0-9])? s")}},
      {slow + "timer", fail, "dropped", {}, {says("dropped", "waits for a fixed time")}},
      {"--protocol sse --path /events -- node causes.js deadline",
       fail,
       "truncated",
       {},
       {says("truncated", "never end by themselves")}},
  });
}

TEST_CASE_METHOD(Sandbox, "the cause tells no handler from one that raises the signal again") {
  NEEDS("jq", "go", "node");
  output_of("go build -o dies causes.go");
  check_all({
      {"--drill handler --path /slow -- ./dies",
       fail,
       "dropped",
       {},
       {says("dropped", ": it has no handler")}},
      {"--drill handler --path /slow -- ./dies again",
       fail,
       "dropped",
       {},
       {avoids("dropped", "no handler"), says("dropped", "raises the signal again")}},
      {"--drill handler --path '/?ms=500' -- node causes.js raise-again",
       fail,
       "dropped",
       {},
       {says("dropped", "does have a handler")}},
  });
}

TEST_CASE_METHOD(Sandbox, "the cause names workers that never got the signal") {
  NEEDS("jq", "python3");
  check({"--drill quiet --grace 1s -- python3 deaf_parent.py",
         fail,
         "killed",
         {},
         {says("killed", "2 workers still held the listener")}});
}

TEST_CASE_METHOD(Sandbox, "the cause names the faults of a plain server.close") {
  NEEDS("jq", "node");
  check({"--drill download --path /big -- node causes.js unflushed",
         fail,
         "truncated",
         {},
         {says("truncated", "not yet flushed")}});
  // Whether a request is dropped too depends on the moment of the kill.
  CHECK(shell("stopdrill run --json run.json --drill handler --grace 2s --path '/?ms=300' -- node causes.js "
              "keep-alive")
            .code == fail);
  check_report(says("killed", "sent no `Connection: close`"));
}

TEST_CASE_METHOD(Sandbox, "the cause names errors after the signal, and a socket file left behind") {
  NEEDS("jq", "node");
  check({"--drill handler --path '/?ms=300' -- node causes.js late-errors",
         fail,
         "wrong-response",
         {},
         {says("wrong-response", "keeps its listener open")}});
  check({"--unix-socket app.sock --path '/?ms=300' -- node causes.js socket-file app.sock",
         fail,
         "cleanup-failed",
         {},
         {says("cleanup-failed", "socket file .*app.sock")}});
}

TEST_CASE_METHOD(Sandbox, "the Node server that explain prints sends the rest of a large response") {
  NEEDS("jq", "node");
  output_of(R"(sed "s/'done.n'/Buffer.alloc(16 << 20)/" "$SOURCE/scenarios/fixes/server.js" >large.js)");
  check({"--drill download -- node large.js"});
}

}  // namespace stopdrill::test
