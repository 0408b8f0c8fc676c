#include "e2e/sandbox.hpp"

namespace stopdrill::test {

TEST_CASE_METHOD(Sandbox, "the relay on the gateway serves the target's container, and no other") {
  NEEDS("jq", "curl", "can:docker info");
  build_images();
  // Both containers borrow this machine's curl.
  write("stranger.sh", R"(docker run --rm -v /usr:/usr:ro -v /lib:/lib:ro --entrypoint /usr/bin/curl \
                            stopdrill-example:exec --noproxy '*' --silent "http://$(cat relay)/healthz"
                          echo $? >stranger)");
  write("target.sh", R"(/usr/bin/curl --noproxy '*' --fail --silent "http://$1/healthz" || exit
                        echo "$1" >relay && exec stopdrill-target drain)");
  write("relay.yaml", R"(
services:
  upstream: {command: stopdrill-target drain}
image: stopdrill-example:exec
volume: ["${PWD}:${PWD}", "/usr:/usr:ro", "/lib:/lib:ro"]
workdir: ${PWD}
entrypoint: sh
command: [target.sh, "{upstream}"]
after: sh stranger.sh
)");
  check({"--drill handler --path '/slow?ms=300' relay.yaml"});
  // An empty reply or a reset, depending on whether the request had arrived.
  CHECK_THAT(read("stranger"), Catch::Matchers::Matches("(52|55|56)\n"));
}

}  // namespace stopdrill::test
