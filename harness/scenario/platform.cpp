#include "scenario/platform.hpp"

#include <array>

#include "scenario/choice.hpp"
#include "scenario/scenario.hpp"

namespace stopdrill {
namespace {

// docs/platforms.md gives the source of each row. Kubernetes promises no lag, so its 2 s is our choice.
constexpr auto table = std::to_array<Platform>({
    {.name = "process"},
    {.name = "docker", .image_signal = true, .hook_time = HookTime::unlimited},
    {.name = "kubernetes", .image_signal = true, .grace = 30s, .least_grace = 2s, .lag = 2s},
    {.name = "systemd", .signal_reach = Reach::tree, .grace = 90s, .hook_time = HookTime::own_grace},
    {.name = "ecs", .image_signal = true, .grace = 30s, .lag = 0s},
    {.name = "cloud-run", .lag = 0s, .has_init = true},
    {.name = "heroku", .signal_reach = Reach::tree, .grace = 30s, .repeats_signal = true},
    {.name = "fly", .signal = Signal::interrupt, .grace = 5s, .has_init = true},
    {.name = "nomad", .signal = Signal::interrupt, .image_signal = true, .grace = 5s},
    {.name = "supervisord", .kill_reach = Reach::main},
});

}  // namespace

Words platform_names() {
  Words names;
  for (const Platform& platform : table) names.emplace_back(platform.name);
  return names;
}

const Platform& platform_named(std::string_view name) {
  const auto found = std::ranges::find(table, name, &Platform::name);
  return found != table.end() ? *found : table.at(choose(name, platform_names(), "platform"));
}

Duration Scenario::hook_limit() const {
  if (platform_named(platform).hook_time != HookTime::unlimited) return grace_period();
  // The supervisor would wait for ever, but a run must end.
  return std::max({grace_period(), pre_stop.sleep, baseline_timeout()});
}

Duration Scenario::grace_after_hook(Duration hook_took) const {
  const Platform& supervisor = platform_named(platform);
  const Duration spent = supervisor.hook_time == HookTime::in_grace ? hook_took : Duration(0);
  return std::max(grace_period() - spent, supervisor.least_grace);
}

}  // namespace stopdrill
