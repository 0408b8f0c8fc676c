#include "scenario/platform.hpp"

#include <array>

#include "scenario/choice.hpp"

namespace stopdrill {
namespace {

constexpr auto table = std::to_array<Platform>({
    {.name = "process", .source = "kill(1): a signal to the one process that was started"},
    {.name = "docker",
     .image_signal = true,
     .hook_time = HookTime::unlimited,
     .source = "moby 28.5, daemon/stop.go. A hook is run as Compose runs pre_stop"},
    {.name = "kubernetes",
     .image_signal = true,
     .grace = 30s,
     .least_grace = 2s,
     .lag = 2s,
     .source =
         "Kubernetes docs, Pod Lifecycle; kubelet, kuberuntime_container.go. No lag is promised: 2 s is "
         "our choice"},
    {.name = "systemd",
     .signal_reach = Reach::tree,
     .grace = 90s,
     .hook_time = HookTime::own_grace,
     .source = "systemd.kill(5) and systemd.service(5), with KillMode=control-group"},
    {.name = "ecs",
     .image_signal = true,
     .grace = 30s,
     .lag = 0s,
     .source = "Amazon ECS Developer Guide, Task lifecycle; the target is deregistered before the signal"},
    {.name = "cloud-run",
     .lag = 0s,
     .has_init = true,
     .source = "Google Cloud blog, Graceful shutdowns on Cloud Run: Deep dive (2020)"},
    {.name = "heroku",
     .signal_reach = Reach::tree,
     .grace = 30s,
     .repeats_signal = true,
     .source = "Heroku Dev Center, Dyno Shutdown Behavior"},
    {.name = "fly",
     .signal = Signal::interrupt,
     .grace = 5s,
     .has_init = true,
     .source = "Fly.io configuration reference, kill_signal and kill_timeout"},
    {.name = "nomad",
     .signal = Signal::interrupt,
     .image_signal = true,
     .grace = 5s,
     .source = "Nomad job specification, kill_signal and kill_timeout. Its docker driver stops an image as "
               "Docker does"},
    {.name = "supervisord",
     .kill_reach = Reach::main,
     .source = "Supervisor configuration reference, with stopasgroup and killasgroup off"},
});

}  // namespace

std::span<const Platform> platforms() { return table; }

const Platform& platform_named(std::string_view name) {
  Words known;
  for (const Platform& platform : table) {
    if (platform.name == name) return platform;
    known.emplace_back(platform.name);
  }
  return table.at(choose(name, known, "platform"));
}

}  // namespace stopdrill
