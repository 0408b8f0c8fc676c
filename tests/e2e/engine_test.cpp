// A real Docker engine behind a proxy that makes it lie, refuse or hang.
#include <csignal>

#include "e2e/sandbox.hpp"
#include "os/processes.hpp"

namespace stopdrill::test {
namespace {

/// The mount marks a container as this test's.
const std::string container =
    "--drill handler --path '/slow?ms=700' -v $PWD:$PWD:ro --image stopdrill-example:exec ";
const std::string without_evidence = R"(drill("handler").witnessed == false)";

struct FaultyEngine : Sandbox {
  void start_proxy(const std::string& options) {
    build_images();
    proxy = start(
        "exec node engine-proxy.js "
        "$(docker context inspect --format '{{.Endpoints.docker.Host}}' | sed s,unix://,,) " +
        options);
    await_call("listening");
    launcher = "env DOCKER_HOST=unix://$PWD/engine.sock";
  }
  void await_call(const std::string& text) const {
    await(text, [&] { return read("calls").find(text) != std::string::npos; });
  }
  std::string containers_left() const { return output_of("docker ps --all --quiet --filter volume=$PWD"); }

  std::unique_ptr<Job> proxy;
};

}  // namespace

TEST_CASE_METHOD(FaultyEngine, "a stranger with the pid of a container is not signalled") {
  NEEDS("jq", "node", "can:docker info");
  const auto stranger = start("exec sleep 600");
  start_proxy("pid=" + std::to_string(stranger->pid()));
  check({container, pass, "", {}, {without_evidence}});
  CHECK(status_of(stranger->pid()).state == 'S');
}

TEST_CASE_METHOD(FaultyEngine, "a container under another runtime is tested without evidence") {
  NEEDS("jq", "node", "can:docker info");
  start_proxy("runtime=runsc");
  check_all({
      {container, pass, "", {}, {without_evidence}},
      {container + "--init -- abrupt", fail, "dropped", {}, {without_evidence}},
      {container + "-- no-such-strategy", cannot_run, "", {"before it was ready"}},
      {container + "--start-timeout 1s -- drain --port 9090", cannot_run, "", {"cannot be seen", "--port"}},
  });
}

TEST_CASE_METHOD(FaultyEngine, "a signal that the engine refuses is not taken for one that was ignored") {
  NEEDS("jq", "node", "can:docker info");
  start_proxy("runtime=runsc refuse=/kill");
  check({container + "--jobs 1", cannot_run, "", {"cannot send SIGTERM", "the device is busy"}});
}

TEST_CASE_METHOD(FaultyEngine, "a container whose removal failed is removed at the end of the run") {
  NEEDS("jq", "node", "can:docker info");
  start_proxy("refuse=DELETE");
  check({container});
  CHECK(containers_left().empty());
}

TEST_CASE_METHOD(FaultyEngine, "an interrupt ends the run while the engine does not answer") {
  NEEDS("jq", "node", "can:docker info");
  start_proxy("hang=/containers/create");
  const auto harness = start("exec " + launcher + " stopdrill run --json run.json " + container);
  await_call("/containers/create");
  ::kill(harness->pid(), SIGINT);
  await("the report", [&] { return !read("run.json").empty(); });
  CHECK(harness->wait().code == 128 + SIGINT);
  check_report(".interrupted != null");

  // The engine now makes the container, which the guardian is still waiting for.
  write("resume", "");
  await("the guardian to finish", [] { return Job::strays().empty(); });
  CHECK(containers_left().empty());
}

}  // namespace stopdrill::test
