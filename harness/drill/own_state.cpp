#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "drill/drill.hpp"
#include "text/pattern.hpp"

namespace stopdrill {

bool has_own_state(const Scenario& scenario) {
  const auto names_a_service = [&](const std::string& text) {
    return std::ranges::any_of(scenario.services, [&](const Service& service) {
      return text.find("{" + service.name + "}") != text.npos ||
             text.find("{" + service.name + ".") != text.npos;
    });
  };
  const auto is_private = [&](const std::string& hook) {
    const auto leads_to_a_service = [&](const Variable& variable) {
      return names_a_service(variable.value) &&
             (hook.find("$" + variable.name) != hook.npos || hook.find("${" + variable.name) != hook.npos);
    };
    return hook.empty() || names_a_service(hook) || hook.find("{tmp}") != hook.npos ||
           std::ranges::any_of(scenario.target.env, leads_to_a_service);
  };
  // A command that finds its instance by a pid file would stop another's.
  const std::string pre_stop = fmt::to_string(fmt::join(scenario.pre_stop.command, " "));
  static const Pattern harmless(R"(\{port\d*\}|\$\{?PORT\b|^(\S*sh -c )?\S*sleep [\d.]+s?$)");
  const bool stops_its_own =
      !scenario.target.image.empty() || is_private(pre_stop) || harmless.find(pre_stop);
  const auto is_private_volume = [](const std::string& volume) {
    return volume.starts_with("{tmp}") || volume.ends_with(":ro");
  };
  // Every gRPC call is a POST, so the method says nothing; one with an empty message has nothing to write.
  const bool only_reads =
      scenario.is_safe() || (scenario.protocol == Protocol::grpc && !scenario.request().data);
  return (only_reads || scenario.is_worker()) && is_private(scenario.target.before) &&
         is_private(scenario.enqueue) && is_private(scenario.after) && stops_its_own &&
         std::ranges::all_of(scenario.dependencies, names_a_service, &Dependency::address) &&
         std::ranges::all_of(scenario.target.volumes, is_private_volume);
}

}  // namespace stopdrill
