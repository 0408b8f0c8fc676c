#include "scenario/scenario.hpp"
#include "support/catch.hpp"

using namespace stopdrill;

TEST_CASE("a hook is taken from the grace period only where the platform does so") {
  const auto left = [](const char* platform, Duration hook) {
    return Scenario{.platform = platform, .grace = 10s}.grace_after_hook(hook);
  };
  CHECK(left("process", 4s) == 6s);
  CHECK(left("process", 11s) == 0s);
  CHECK(left("kubernetes", 4s) == 6s);
  CHECK(left("kubernetes", 9s) == 2s);
  CHECK(left("docker", 11s) == 10s);
  CHECK(left("systemd", 4s) == 10s);
}

TEST_CASE("Compose waits for a hook that outlasts the grace period") {
  const auto limit = [](const char* platform, Duration sleep) {
    return Scenario{.platform = platform, .grace = 10s, .pre_stop = {.sleep = sleep}}.hook_limit();
  };
  CHECK(limit("kubernetes", 1min) == 10s);
  CHECK(limit("systemd", 1min) == 10s);
  CHECK(limit("docker", 1min) == 1min);
  CHECK(limit("docker", 0s) == 30s);
}
