// Between them these run every file of scenarios/ once. Each file's `expect` must name all of its findings.

#include <filesystem>
#include <set>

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
  const std::set<std::string> tested_below{"cleanup", "containers", "dependencies", "protocols", "workers"};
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

}  // namespace stopdrill::test
