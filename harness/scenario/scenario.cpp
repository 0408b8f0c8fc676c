#include "scenario/scenario.hpp"

namespace stopdrill {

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
