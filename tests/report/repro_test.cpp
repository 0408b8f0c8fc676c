#include "os/port.hpp"
#include "report/formats.hpp"
#include "report/runs.hpp"
#include "report/scratch.hpp"
#include "support/needs.hpp"

namespace stopdrill::test {
namespace {

/// Lints the script, runs it, and checks that it left nothing in its temporary folder.
std::string replay(Result result, const std::string& environment = "") {
  // A slower route than the recorded one, so that a busy machine cannot miss it.
  result.scenario.request().path =
      result.scenario.request().path == "/upload" ? "/upload" : "/slow?ms=1500&n={n}";
  // The script's nginx takes the next port but one, so a claim stands for four ports in a range that no other
  // test uses.
  std::optional<Port> claim;
  while (claim.emplace().number() % 4 != 0) {
  }
  for (JudgedDrill& history : result.drills)
    history.listener = "127.0.0.1:" + std::to_string(claim->number() - 10000);
  for (JudgedWork& work : result.drills[1].requests) work.ended = work.sent + 1500ms;
  const std::string script = repro_script(run_of({result}), BINARY_DIR);
  const Scratch folder, temporary;
  CHECK(folder.run(script, "shellcheck file").empty());
  std::string output = folder.run(script, environment + " TMPDIR=" + temporary / "" + " sh file");
  CHECK(temporary.entries() == 0);
  UNSCOPED_INFO(output);
  return output;
}

}  // namespace

TEST_CASE("the repro script is as in its golden file") {
  check_golden("tests/report/golden/failure.sh", repro_script(run_of({abrupt()}), "/usr/bin"));
}

TEST_CASE("the repro script shows curl 52, on SIGINT too") {
  NEEDS("curl", "shellcheck");
  Result result = abrupt();
  result.drills[0].signal = GENERATE(Signal::term, Signal::interrupt);
  // The test may itself have been started with SIGINT ignored.
  std::signal(SIGINT, SIG_DFL);
  const std::string output = replay(result);
  CHECK((has(output, "curl: (52)") && !has(output, "SIGKILL")));
}

TEST_CASE("the repro script shows the 502 behind nginx") {
  NEEDS("curl", "nginx", "shellcheck");
  Result result = abrupt();
  result.scenario.via = Via::nginx;
  const std::string output = replay(result);
  CHECK((has(output, "HTTP status 502") && has(output, "prematurely closed")));
}

TEST_CASE("the repro script withholds a body, and shows the cure too") {
  NEEDS("curl", "shellcheck");
  const auto [strategy, expected] =
      GENERATE(table<std::string, std::string>({{"abrupt", "curl: (5"}, {"drain", "status 200"}}));
  Result result = abrupt();
  result.scenario.target.command[1] = strategy;
  result.scenario.request().path = "/upload";
  result.scenario.request().method = "POST";
  result.scenario.request().data = "a body";
  for (JudgedWork& work : result.drills[0].requests) work.hold = HoldKind::body;
  CHECK(has(replay(result), expected));
}

TEST_CASE("the repro script kills a target that outlasts its grace period") {
  NEEDS("curl", "shellcheck");
  Result result = abrupt();
  result.scenario.target.command[1] = "deaf";
  result.scenario.grace = 200ms;
  result.findings[0].id = FindingId::killed;
  std::swap(result.drills[0].mark, result.drills[1].mark);
  CHECK(has(replay(result), "ended with status 137"));
}

TEST_CASE("the repro script resolves placeholders and reads secrets from the environment") {
  NEEDS("curl", "shellcheck");
  Result result = abrupt();
  result.scenario.target.env = {{"SEEN", "[secret:TOKEN] {port}"}};
  result.scenario.target.before = "test -d {tmp} && test \"$SEEN\" = \"hunter2 $PORT\" && echo resolved";
  CHECK(has(replay(result, "TOKEN=hunter2"), "resolved"));
  CHECK(has(replay(result, "TOKEN="), "TOKEN: set this"));
}

TEST_CASE("the repro script gives a hook its variables as data") {
  NEEDS("curl", "shellcheck");
  Result result = abrupt();
  result.scenario.target.before = "printf '<%s>' {env:BRANCH} '{env:EMPTY}'";
  CHECK(has(replay(result, "BRANCH='a $(echo b)' EMPTY="), "<a $(echo b)><>"));
  CHECK(has(replay(result, "EMPTY="), "BRANCH: set this"));
}

TEST_CASE("the repro script reads the manifest again, in place of what came from it") {
  Result result = abrupt();
  Scenario& scenario = result.scenario;
  scenario.manifest = {"/app/pod.yaml", "api", {"platform", "grace"}, {"LEVEL"}};
  scenario.platform = "kubernetes";
  scenario.grace = 45s;
  scenario.target.env = {{"LEVEL", "[secret:LEVEL]"}, {"OWN", "1"}};
  const std::string script = repro_script(run_of({result}), "/usr/bin");
  for (const char* part : {"--manifest /app/pod.yaml", "--container api", "OWN=1", "-- stopdrill-target"})
    CHECK(has(script, part));
  for (const char* part : {"LEVEL", "--grace", "--platform"}) CHECK_FALSE(has(script, part));

  scenario.manifest.file = "/dev/fd/63";
  CHECK(has(repro_script(run_of({result}), "/usr/bin"), "--manifest \"${MANIFEST}\""));
}

TEST_CASE("the repro script reads the scenario's file when a mask hides several words of its command") {
  Result result = abrupt();
  result.scenario.file = "/app/a.yaml";
  result.scenario.target.command = {"app", "[secret:OPTIONS ...]"};
  CHECK(repro_script(run_of({result}), "/usr/bin").ends_with("\n  /app/a.yaml\n"));
}

TEST_CASE("what curl cannot stage becomes the stopdrill command, with hostile text intact and inert") {
  NEEDS("shellcheck");
  const Run run = hostile();
  const Scratch folder;
  const std::string output =
      folder.run(repro_script(run, folder / ""),
                 "printf '#!/bin/sh\\nprintf \"<%%s>\" \"$@\"' >stopdrill; chmod +x stopdrill; "
                 "shellcheck file && PATH=. /bin/sh file");
  CHECK(has(output, "curl alone cannot"));
  CHECK(has(output, "<--path><" + run.scenarios[0].scenario.request().path + ">"));
  CHECK_FALSE(std::filesystem::exists(folder / "ran"));
}

}  // namespace stopdrill::test
