#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

struct Hostile : Sandbox {
  void check_bounded(const std::vector<Row>& rows) const {
    for (const Row& row : rows) {
      CAPTURE(row.arguments);
      [[maybe_unused]] const Ended ended = check(row);
#ifndef __SANITIZE_ADDRESS__
      CHECK(ended.peak_megabytes < 200);
#endif
    }
  }
};

std::string route(const std::string& path) {
  return "--timeout 1200ms --grace 500ms --drill quiet --path " + path + " -- node server.js on-signal=die";
}

/// Under systemd the helper gets the signal too, so it is no orphan.
std::string beside_drain(const std::string& helper) {
  return "--platform systemd --drill handler --path '/slow?ms=700' -- sh -c '" + helper +
         " & exec stopdrill-target drain'";
}

}  // namespace

TEST_CASE_METHOD(Hostile, "a response that never ends is reported in bounded memory") {
  NEEDS("jq", "node");
  check_bounded({
      {route("/endless-body"), inconclusive, "", {"did not finish in 1.2 s"}},
      {route("/endless-head"), inconclusive, "", {"With no signal"}},
      {route("/drip"), inconclusive, "", {"did not finish in 1.2 s"}},
      {"--timeout 1s --grace 500ms --path /never -- node server.js",
       fail,
       "dropped killed",
       {"did not finish in 1 s"}},
  });
}

TEST_CASE_METHOD(Hostile, "a log that never ends is cut short and does not block the target") {
  NEEDS("jq");
  check_bounded({
      {beside_drain("yes"),
       pass,
       "",
       {},
       {R"(drill("handler") | (.log | length) <= 500 and .log_omitted > 0)"}},
      {beside_drain("cat /dev/zero"), pass, "", {}, {R"(any(drill("handler").log[]; .cut))"}},
  });
}

TEST_CASE_METHOD(Hostile, "a target that breaks the rules gets a clear result") {
  NEEDS("jq", "node");
  check_bounded({
      {"--path /garbage -- node server.js", inconclusive, "", {"With no signal, GET /garbage already fails"}},
      {"--ready /garbage -- node server.js", cannot_run, "", {"not HTTP"}},
      {"--path /exit -- node server.js", cannot_run, "", {"exited 7 before it was signalled"}},
      {"--grace 500ms --path /slow -- node server.js on-signal=freeze",
       fail,
       "dropped killed",
       {"It was stopped"}},
      {"--start-timeout 500ms -- sh -c 'kill -STOP $$'", cannot_run, "", {"did not listen"}},
      {"--drill quiet -- sh -c 'for i in $(seq 300); do sleep 600 & done; exec stopdrill-target drain'",
       fail,
       "orphans",
       {"300"}},
  });
}

TEST_CASE_METHOD(Sandbox, "no secret and no escape code reaches any report") {
  NEEDS("jq", "node", "xmllint");
  launcher = "env INHERITED_TOKEN=hunter2-inherited";
  write("leak.sh", R"(echo "$INHERITED_TOKEN $API_KEY $DATABASE_URL $1"; printf '\377\233\n'
                      exec node server.js echo=1 on-signal=die)");
  const Ended ended =
      check({"--junit run.xml --markdown run.md --html run.html --repro run.sh --name '<script>]]>' "
             "-H 'Authorization: Bearer hunter2-bearer' -H 'Cookie: session=hunter2-cookie' "
             "--path '/slow?api_key=hunter2-query' --env API_KEY=hunter2-variable "
             "--env DATABASE_URL=postgres://app:hunter2-url@db/app -- sh leak.sh --password=hunter2-option",
             fail,
             "dropped",
             {"[secret:"},
             {R"(drill("handler") | logged("secret:INHERITED_TOKEN") and logged("<script>"))"}});
  write("run.txt", ended.out + ended.err);

  for (const char* name : {"run.txt", "run.json", "run.xml", "run.md", "run.html", "run.sh"}) {
    CAPTURE(name);
    const std::string report = read(name);
    CHECK_FALSE(report.empty());
    CHECK(report.find("hunter2") == std::string::npos);
    CHECK(report.find_first_of("\x1b\x07\xff") == std::string::npos);
  }
  CHECK(read("run.html").find("<script") == std::string::npos);
  CHECK(shell("xmllint --noout run.xml").code == 0);
}

TEST_CASE_METHOD(Sandbox, "a secret inside a quoted command is masked however it is quoted") {
  write("compare.sh", R"(stopdrill compare --drill quiet --json run.json --markdown run.md \
    --command 'stopdrill-target drain' \
    --command 'sh -c "exec stopdrill-target ignore" --password=hun"ter2 "hun\ter2' --grace 200ms)");
  const Ended ended = shell("sh compare.sh");
  for (const std::string& report : {ended.out, read("run.json"), read("run.md")}) {
    CHECK(report.find("[secret:") != std::string::npos);
    CHECK(report.find("ter2") == std::string::npos);
  }
}

TEST_CASE_METHOD(Sandbox, "no secret reaches the message of a run that could not start") {
  NEEDS("jq");
  const Ended ended =
      check({R"(--env API_KEY=hunter2-variable -- sh -c 'printf "\033[2Jbad key %s\n" $API_KEY')",
             cannot_run,
             "",
             {"bad key [secret:API_KEY]"}});
  CHECK_FALSE(ended.says("hunter2"));
  CHECK_FALSE(ended.says("\x1b"));
  CHECK(read("run.json").find("hunter2") == std::string::npos);
}

}  // namespace stopdrill::test
