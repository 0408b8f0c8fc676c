#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

const std::string slow = " --path '/slow?ms=300' ";

void check_says(const Ended& ended, int code, std::initializer_list<const char*> parts) {
  INFO(ended.out << ended.err);
  CHECK(ended.code == code);
  for (const char* part : parts) {
    CAPTURE(part);
    CHECK(ended.says(part));
  }
}

void check_demo(const Ended& ended) { check_says(ended, 0, {"curl 52", "(502)", "Verdict: pass"}); }

}  // namespace

TEST_CASE_METHOD(Sandbox, "demo shows curl 52, the 502 and the cure") {
  NEEDS("nginx");
  check_demo(shell("stopdrill demo"));
}

TEST_CASE_METHOD(Sandbox, "an installed copy runs the demo and the example scenarios") {
  NEEDS("nginx");
  output_of("'" CMAKE_COMMAND R"(' --install "$BUILD" --prefix "$PWD/a prefix")");
  const std::string installed = "PATH=/usr/local/bin:/usr/bin:/bin 'a prefix/bin/stopdrill' ";
  check_demo(shell(installed + "demo"));
  check_says(shell(installed + "run 'a prefix/share/stopdrill/scenarios/walkthrough'"), 0, {"5 passed"});
  for (const char* file :
       {"man/man1/stopdrill.1", "bash-completion/completions/stopdrill", "zsh/site-functions/_stopdrill"})
    CHECK(read(std::string("a prefix/share/") + file).find("grace") != std::string::npos);
}

TEST_CASE_METHOD(Sandbox, "the commands that only print") {
  NEEDS("jq");
  check_says(shell("stopdrill --version"), 0, {"0."});
  check_says(shell("stopdrill run --help"), 0, {"stopdrill run --path"});
  check_says(shell("stopdrill explain"), 0, {"dropped", "job-lost", "no-goaway"});
  check_says(shell("stopdrill explain 52"), 0, {"dropped", "Go", "Node", "Python", "Java", "Ruby", "C++"});
  check_says(shell("stopdrill explain 502"), 0, {"nginx"});
  check_says(shell("stopdrill explain 137"), 0, {"SIGKILL"});
  check_says(shell("stopdrill explain droped"), bad_input, {"dropped"});
  CHECK(output_of("stopdrill schema | jq '.properties | has(\"grace\")'") == "true\n");
}

TEST_CASE_METHOD(Sandbox, "what init writes runs as it is") {
  NEEDS("jq");
  output_of("stopdrill init -- stopdrill-target drain");
  check({"stopdrill.yaml"});
}

TEST_CASE_METHOD(Sandbox, "a gate fails when a scenario is not as expected") {
  NEEDS("jq");
  output_of(R"(sed '/^command/s/drain/unawaited/' "$SOURCE/scenarios/strategies/drain.yaml" >broken.yaml)");
  const Ended ended = shell("stopdrill run --json run.json broken.yaml");
  CHECK(ended.code == fail);
  CHECK(ended.says("Not as expected"));
  check_report(R"(.verdict == "fail" and findings == "dropped")");
}

TEST_CASE_METHOD(Sandbox, "a scenario that cannot run does not lose the results of the others") {
  NEEDS("jq");
  write("two.yaml", "command: stopdrill-target drain\n---\ncommand: ./no-such-server\n");
  check({"two.yaml",
         cannot_run,
         "",
         {"no-such-server"},
         {R"([.scenarios[].verdict] == ["pass", "inconclusive"])"}});
}

TEST_CASE_METHOD(Sandbox, "compare names the best and exits 0 whatever the verdicts") {
  NEEDS("jq");
  const Ended ended =
      shell("stopdrill compare --repeat 2 --json run.json --markdown run.md --html run.html" + slow +
            "--command 'stopdrill-target abrupt' --command 'stopdrill-target drain' "
            "--command 'stopdrill-target lame-duck --delay 600ms'");
  check_says(ended, 0, {"empty reply", "median", "2 passed, 1 failed"});
  CHECK_THAT(ended.words(), Catch::Matchers::Matches(".*Best: (stopdrill-target )?drain\\..*"));
  check_report(R"(.comparison and [.scenarios[].verdict] == ["fail", "pass", "pass"])");
  for (const char* name : {"run.md", "run.html"}) CHECK(read(name).find("lame-duck") != std::string::npos);
}

TEST_CASE_METHOD(Sandbox, "every report is made again from the JSON") {
  const auto into = [](const std::string& stem) {
    return " --junit " + stem + ".xml --markdown " + stem + ".md --html " + stem + ".html --repro " + stem +
           ".sh --json " + stem + ".json ";
  };
  const Ended first = shell("stopdrill run" + into("first") + slow + "-- stopdrill-target panic");
  output_of("stopdrill report" + into("again") + "first.json");
  CHECK(first.code == fail);
  CHECK(shell("stopdrill report first.json").out == first.out);
  for (const std::string kind : {".xml", ".md", ".html", ".sh", ".json"}) {
    CHECK_FALSE(read("first" + kind).empty());
    CHECK(read("again" + kind) == read("first" + kind));
  }
}

TEST_CASE_METHOD(Sandbox, "a report on standard output is alone there") {
  NEEDS("jq");
  check_says(shell("stopdrill run --json -" + slow + "-- stopdrill-target abrupt >run.json"), fail,
             {"dropped:"});
  check_report(R"(.schema == 1 and findings == "dropped")");
}

TEST_CASE_METHOD(Sandbox, "a real report of format 1 opens with nothing lost") {
  NEEDS("jq");
  output_of(R"(cp "$SOURCE/tests/data/format-1/recorded.json" old.json)");
  check_says(shell("stopdrill report old.json"), 0, {"dropped", "job-interrupted"});
  output_of("stopdrill report old.json --json new.json --junit a --markdown b --html c --repro d");
  output_of("jq --slurp . old.json new.json >both.json");
  check_report(
      ". as [$old, $new] | every($old | paths(type != \"object\" and type != \"array\");"
      " . as $path | ($old | getpath($path)) == ($new | getpath($path)))",
      "both.json");
}

TEST_CASE_METHOD(Sandbox, "JUnit is valid for every kind of result, with one case a drill") {
  NEEDS("jq", "xmllint");
  write("all.yaml", R"(
matrix:
  command: [stopdrill-target abrupt, stopdrill-target drain, ./no-such-server]
  path: ["/slow?ms=300", /mistyped]
---
command: stopdrill-target drain
expect: {verdict: fail}
)");
  check({"--junit run.xml all.yaml", fail, "dropped"});
  output_of(R"(xmllint --noout --schema "$SOURCE/tests/data/junit.xsd" run.xml)");
  CHECK(output_of("xmllint --xpath 'count(//testsuite[1]/testcase)' run.xml").starts_with("3"));
  CHECK(output_of("xmllint --xpath 'count(//testsuite[@tests != count(testcase) or @errors != count(*/error)"
                  " or @failures != count(*/failure) or @skipped != count(*/skipped)])' run.xml")
            .starts_with("0"));
}

TEST_CASE_METHOD(Sandbox, "the repro script of a real run shows curl 52 or the 502") {
  NEEDS("jq", "curl", "nginx", "shellcheck");
  for (const auto& [via, symptom] : {std::pair("direct", "curl: (52)"), std::pair("nginx", "502")}) {
    check(
        {std::string("--repro repro.sh --path '/slow?ms=1000' --via ") + via + " -- stopdrill-target abrupt",
         fail, "dropped"});
    output_of("shellcheck repro.sh");
    CHECK(read("repro.sh").find("stopdrill run") == std::string::npos);
    const Ended replay = shell("./repro.sh");
    INFO(replay.out << replay.err);
    CHECK(replay.says(symptom));
  }
}

TEST_CASE_METHOD(Sandbox, "a saved report's command and repro script work in a copy of the folder") {
  NEEDS("curl", "shellcheck");
  output_of(
      R"(mkdir -p ci/api && cd ci && cp "$BUILD/stopdrill-target" server && printf body >api/body.txt)");
  write("ci/api/a.yaml",
        "command: [" + folder + "/ci/server, abrupt]\ndata: '@body.txt'\npath: /slow?ms=1000\n");
  CHECK(shell("cd ci && stopdrill run --json ../run.json -H 'Authorization: Bearer hunter2hunter2' "
              R"(--drill handler "$PWD/api/a.yaml")")
            .code == fail);
  output_of(
      "mv ci mine && stopdrill report run.json --repro repro.sh --markdown run.md && shellcheck repro.sh");
  CHECK(read("repro.sh").find(folder) == std::string::npos);
  CHECK(shell("cd mine && AUTHORIZATION=x ../repro.sh").says("curl: (52)"));

  CHECK(read("run.md").find("hunter2") == std::string::npos);
  output_of(
      "sed -i 's|/ci/|/mine/|' mine/api/a.yaml && sed -n '/^  stopdrill run/,/^```/p' run.md | sed '$d' "
      ">again.sh");
  check_says(shell("cd mine && AUTHORIZATION=x sh ../again.sh"), fail, {"dropped:", "--drill handler"});
}

TEST_CASE_METHOD(Sandbox, "the code that explain prints passes the drills") {
  NEEDS("jq", "go", "node", "python:uvicorn");
  output_of(R"(cp "$SOURCE"/scenarios/fixes/* . && go build -o server server.go)");
  const auto [runtime, command] = GENERATE(table<std::string, std::string>(
      {{"go", "./server"}, {"node", "node server.js"}, {"python", "/usr/bin/python3 server.py"}}));
  check_all({
      {"--strict --signal TERM,INT" + slow + "-- " + command,
       pass,
       "",
       {},
       {R"(drill("handler").tree[0].runtime == ")" + runtime + "\""}},
      {"--strict --platform kubernetes --lag 400ms --ready /healthz --env LAG_SECONDS=1" + slow + "-- " +
       command},
  });
}

TEST_CASE_METHOD(Sandbox, "the code that explain prints passes every optional drill too") {
  NEEDS("jq", "go", "node", "python:uvicorn");
  output_of(R"(cp "$SOURCE"/scenarios/fixes/* . && go build -o server server.go)");
  // Side by side, since each waits out its deadline in the stuck drill.
  write("fixes.yaml", "matrix: {command: [./server, node server.js, /usr/bin/python3 server.py]}\n");
  check({"--drill all" + slow + "fixes.yaml", pass, "", {}, {R"(every(.scenarios[]; ran("stuck")))"}});
}

TEST_CASE_METHOD(Sandbox, "the Debian package names its libraries, and both packages run the demo") {
  NEEDS("cpack", "dpkg-shlibdeps", "file", "nginx");
  output_of(
      R"(cpack --config "$BUILD/CPackConfig.cmake" -B . && dpkg-deb --extract *.deb deb && tar xf *.tar.gz)");
  CHECK(output_of("dpkg-deb --field *.deb Depends").find("libcurl") != std::string::npos);
  for (const std::string program : {"deb/usr/bin/stopdrill", "stopdrill-*/bin/stopdrill"})
    check_demo(shell("PATH=/usr/local/bin:/usr/bin:/bin; " + program + " demo"));
}

}  // namespace stopdrill::test
