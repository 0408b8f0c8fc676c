// Between them these run every file of scenarios/ once. Each file's `expect` must name all of its findings.

#include <filesystem>
#include <fstream>
#include <regex>
#include <set>

#include <optional>

#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

struct Examples : Sandbox {
  void check_folder(const std::string& name, const std::vector<std::string>& conditions = {}) const {
    check({"\"$SOURCE/scenarios/" + name + "\"", pass, "", {}, conditions});
  }
};

std::string cause(const std::string& scenario, const std::string& id, const std::string& pattern) {
  return "named(\"" + scenario + "\") | finding(\"" + id + "\") | .cause + .fix | test(\"" + pattern + "\")";
}

}  // namespace

TEST_CASE_METHOD(Examples, "scenarios that need only nginx") {
  NEEDS("jq", "nginx");
  const std::set<std::string> tested_below{"cleanup",         "containers", "dependencies", "fixes",
                                           "getting-started", "protocols",  "workers"};
  for (const auto& entry : std::filesystem::directory_iterator(SOURCE_DIR "/scenarios")) {
    const std::string name = entry.path().filename();
    if (!tested_below.contains(name) && (entry.is_directory() || name.ends_with(".yaml"))) check_folder(name);
  }
}

TEST_CASE_METHOD(Examples, "scenarios/cleanup") {
  NEEDS("jq", "redis-cli", "redis-server");
  check_folder("cleanup");
}

TEST_CASE_METHOD(Examples, "scenarios/containers") {
  NEEDS("jq", "activemq", "nginx", "can:docker info");
  build_images();
  check_folder(
      "containers",
      {cause("exec form, no handler", "killed", "is PID 1 and has no handler"),
       cause("shell form", "killed", "PID 1 is a shell.*exec form"),
       cause("shell form, with an init", "dropped", "exit 143 looks clean"),
       cause("a STOPSIGNAL that the server ignores", "killed", "STOPSIGNAL is SIGQUIT.*STOPSIGNAL SIGTERM"),
       R"(named("work outlasts the grace period") | drill("handler").exit | .killed and .code == 137)"});
}

TEST_CASE_METHOD(Examples, "scenarios/dependencies") {
  NEEDS("jq", "gunicorn", "redis-server", "python:flask", "python:psycopg2", "python:redis",
        "can:command -v initdb || ls /usr/lib/postgresql/*/bin/initdb");
  check_folder("dependencies", {R"(every(.scenarios[]; drill("dependency").in_flight > 0))"});
}

TEST_CASE_METHOD(Examples, "scenarios/protocols") {
  NEEDS("jq", "go", "node", "openssl", "python:grpc", "python:websockets");
  check_folder(
      "protocols",
      {R"(named("h2, Node closes its sessions") | every(.drills[] | select(.drain_shown_ms); any(.events[]; .kind == "goaway")))"});
}

TEST_CASE_METHOD(Examples, "scenarios/workers") {
  NEEDS("jq", "activemq", "redis-server", "rq", "python:celery");
  check_folder("workers");
}

TEST_CASE_METHOD(Sandbox, "the manual's first page gives the verdicts and findings that it shows") {
  NEEDS("go");
  output_of(R"(cp "$SOURCE"/scenarios/getting-started/* .)");
  const std::regex result(R"(^(PASS|FAIL) in |^[a-z]+(-[a-z]+)*: (?=[A-Z0-9]\w* ))");
  std::ifstream page(SOURCE_DIR "/docs/getting-started.md");
  std::optional<Ended> ended;
  int verdicts = 0;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("$ ")) ended = shell(line.substr(2));
    if (line == "```") ended.reset();
    std::smatch shown;
    if (!ended || !std::regex_search(line, shown, result)) continue;
    INFO(line << "\n" << ended->out << ended->err);
    CHECK(ended->says(shown[0]));
    if (!shown[1].matched) continue;
    CHECK(ended->code == (shown[1] == "PASS" ? pass : fail));
    ++verdicts;
  }
  CHECK(verdicts == 4);
}

}  // namespace stopdrill::test
