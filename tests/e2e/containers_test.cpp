#include <unistd.h>

#include <csignal>

#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

const std::string slow = " --path '/slow?ms=300' ";
/// The mount marks a container as this test's.
const std::string image = " -v $PWD:$PWD:ro --image stopdrill-example:exec ";

struct Containers : Sandbox {
  std::string ours(const std::string& filter = "") const {
    return output_of("docker ps --all --quiet --filter volume=$PWD " + filter);
  }
  void check_and_none_left(const std::vector<Row>& rows) const {
    check_all(rows);
    CHECK(ours().empty());
  }
  std::string endpoint() const {
    return output_of("printf %s $(docker context inspect --format '{{.Endpoints.docker.Host}}')");
  }
};

}  // namespace

TEST_CASE_METHOD(Containers, "a container takes its options, and the proof comes from its own namespace") {
  NEEDS("jq", "can:docker info");
  build_images();
  write("greeting", "hello from the volume\n");
  check_and_none_left({
      {"--drill handler --user 1234 --workdir $PWD --env WHO=world --entrypoint sh" + slow + image +
           R"(-- -c 'read text <greeting; echo "$text, $WHO"; while read -r line; do echo "$line"; done </proc/self/status; exec stopdrill-target drain --port 9090')",
       pass,
       "",
       {},
       {R"(drill("handler") | logged("hello from the volume, world") and logged("^Uid:\\s1234"))",
        R"(drill("handler") | .container and .witnessed and .in_flight == 8 and (.listener | endswith(":9090")))"}},
      {"--drill handler --network host --env HOST=127.0.0.1" + slow + image},
      {"--drill handler --pre-stop 'test -x /bin/stopdrill-target && sleep 0.1'" + slow + image,
       pass,
       "",
       {},
       {R"(drill("handler") | event("hook-ended").detail == "")"}},
  });
}

TEST_CASE_METHOD(Containers, "a container is stopped as each platform would") {
  NEEDS("jq", "nginx", "can:docker info");
  build_images();
  check_and_none_left({
      {"--drill routing --platform kubernetes --lag 400ms" + slow + image, fail, "refused-while-routed"},
      {"--drill handler --platform systemd -v $PWD:$PWD:ro --image stopdrill-example:shell" + slow},
      {"--drill rollout" + slow + image},
  });
}

TEST_CASE_METHOD(Containers, "a manifest gives the container and the way to stop it") {
  NEEDS("jq", "can:docker info");
  build_images();
  write("compose.yaml", R"(
services:
  api: {image: "stopdrill-example:stopsignal", stop_signal: SIGINT, stop_grace_period: 4s}
  other: {image: "stopdrill-example:exec", command: [abrupt], init: true}
)");
  write("pod.yaml", R"(
apiVersion: v1
kind: Pod
metadata: {name: api}
spec:
  containers:
    - name: api
      image: stopdrill-example:exec
      args: [drain, --port, "9000"]
      ports: [{containerPort: 9000}]
      env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: vault, key: token}}}]
      lifecycle: {preStop: {exec: {command: [sleep, "1"]}}}
)");
  check_all({
      {"--manifest compose.yaml", bad_input, "", {"api", "other"}},
      {"--manifest compose.yaml --container api --drill handler" + slow,
       pass,
       "",
       {"SIGINT to PID 1, SIGKILL after 4 s"}},
      {"--manifest compose.yaml --container other --drill handler" + slow, fail, "dropped"},
      {"--manifest pod.yaml --lag 400ms --drill routing" + slow, pass, "", {"Modelled kubernetes", "TOKEN"}},
  });
}

TEST_CASE_METHOD(Containers, "a container's user, whoever it is, can put a socket in {tmp}") {
  NEEDS("jq", "nginx", "can:docker info", "can:test $(id -u) = 0");
  build_images();
  check({"--user 1000 --via nginx --drill handler --unix-socket {tmp}/a.sock" + slow +
             "--image stopdrill-example:exec -- drain --unix-socket {tmp}/a.sock",
         pass,
         "",
         {},
         {R"(drill("handler").in_flight == 8)"}});
}

TEST_CASE_METHOD(Containers, "a container that cannot be tested exits 4 and says what to do") {
  NEEDS("jq", "can:docker info");
  build_images();
  check_and_none_left({
      {"--image stopdrill-example:missing", cannot_run, "", {"no image 'stopdrill-example:missing'"}},
      {"--env HOST=127.0.0.1" + image, cannot_run, "", {"the container's own loopback", "0.0.0.0"}},
      {image + "-- no-such-strategy", cannot_run, "", {"before it was ready"}},
      {"--entrypoint no-such-program" + image, cannot_run, "", {"no-such-program"}},
  });
}

TEST_CASE_METHOD(Sandbox, "an engine that is missing or denied exits 4 and says what to do") {
  NEEDS("jq");
  launcher = "env DOCKER_HOST=unix://$PWD/engine.sock";
  check({image, cannot_run, "", {"no Docker engine answers", "DOCKER_HOST"}});

  output_of("touch engine.sock && chmod 0 engine.sock");
  if (::getuid() == 0) launcher += " setpriv --bounding-set -dac_override";
  check({image, cannot_run, "", {"permission denied", "docker group"}});
}

TEST_CASE_METHOD(Containers, "the engine of a Docker context is used") {
  NEEDS("jq", "can:docker info");
  build_images();
  const std::string config = "env -u DOCKER_HOST -u DOCKER_CONTEXT DOCKER_CONFIG=$PWD/config ";
  output_of(config + "docker context create real --docker host=" + endpoint());
  output_of(config + "docker context create gone --docker host=unix://$PWD/gone.sock");
  output_of(config + "docker context use gone");
  launcher = config;
  check({image, cannot_run, "", {"gone.sock"}});
  launcher = config + "DOCKER_CONTEXT=real";
  check({"--drill handler" + slow + image});
}

TEST_CASE_METHOD(Containers, "on a remote engine the verdicts hold, and the weaker evidence is admitted") {
  NEEDS("jq", "node", "can:docker info");
  build_images();
  const auto forwarder = start("exec node forwarder.js " + endpoint().substr(std::string("unix://").size()));
  await("the forwarder to listen", [&] { return read("port").ends_with('\n'); });
  launcher = "env DOCKER_HOST=tcp://127.0.0.1:$(cat port)";
  const std::string patient = "--path '/slow?ms=700'";
  check_and_none_left({
      {patient + image,
       pass,
       "",
       {"could not see the target's sockets"},
       {R"(drill("handler").witnessed == false)"}},
      {patient + " --init" + image + "-- abrupt", fail, "dropped"},
  });
}

TEST_CASE_METHOD(Containers, "an interrupted harness leaves no container, and touches no other") {
  NEEDS("can:docker info");
  build_images();
  // It looks like ours in every way but the name.
  const std::string bystander =
      output_of("printf %s $(docker create --label stopdrill=1 stopdrill-example:exec)");
  for (const int signal : {SIGINT, SIGKILL}) {
    CAPTURE(signal);
    const auto harness = start("exec stopdrill run --path '/slow?ms=600000'" + image);
    await("a labelled container",
          [&] { return !ours("--filter label=stopdrill --filter status=running").empty(); });
    ::kill(-harness->pid(), signal);
    CHECK(harness->wait().code == 128 + signal);
    if (signal == SIGKILL) await("the guardian to finish", [] { return Job::strays().empty(); });
    CHECK(ours().empty());
    check_nothing_left();
  }
  CHECK(shell("docker rm " + bystander).code == 0);
}

TEST_CASE_METHOD(Containers, "a service may be a container") {
  NEEDS("jq", "curl", "can:docker info");
  build_images();
  write("service.yaml", R"(
services:
  upstream: {image: "stopdrill-example:exec", volume: "${PWD}:${PWD}:ro"}
command: stopdrill-target drain
after: curl --noproxy '*' --fail http://{upstream}/healthz
)");
  check_and_none_left({{"--drill handler" + slow + "service.yaml"}});
}

}  // namespace stopdrill::test
