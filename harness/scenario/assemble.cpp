#include "scenario/assemble.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "scenario/check.hpp"
#include "scenario/options.hpp"

namespace stopdrill {
namespace {

std::string default_name(const Scenario& scenario) {
  if (!scenario.file.empty()) return std::filesystem::path(scenario.file).stem();
  Words words = scenario.target.command;
  if (!scenario.target.image.empty()) words.insert(words.begin(), scenario.target.image);
  return fmt::format("{}", fmt::join(words, " "));
}

/// Whether a request, or a hook that runs once the target has started, names `{tmp}`.
bool names_tmp_later(const Scenario& scenario) {
  const auto names_tmp = [](const std::string& text) { return text.find("{tmp}") != text.npos; };
  return std::ranges::any_of(scenario.pre_stop.command, names_tmp) || names_tmp(scenario.after) ||
         std::ranges::any_of(scenario.requests, [&](const Request& request) {
           return names_tmp(request.path) || std::ranges::any_of(request.headers, names_tmp) ||
                  (request.data && names_tmp(*request.data));
         });
}

void fill_defaults(Scenario& scenario, const Settings& settings) {
  using enum Protocol;
  if (scenario.name.empty()) scenario.name = default_name(scenario);
  if (!settings.find("platform") && !settings.find("manifest"))
    scenario.platform = default_platform(scenario.target);
  scenario.target.mounts_tmp = !scenario.target.image.empty() && names_tmp_later(scenario);
  if (!settings.find("request"))
    for (Request& request : scenario.requests) request.method = default_method(request, scenario.protocol);
  if (scenario.protocol == https || scenario.protocol == h2 || !scenario.cacert.empty() ||
      !scenario.cert.empty())
    scenario.tls = true;
  // The command line's --signal overrides the file's schedule.
  if (const Value* signal = settings.find("signal"); signal && signal->position.file.empty())
    scenario.schedule.clear();
}

}  // namespace

std::string default_platform(const Program& target) { return target.image.empty() ? "process" : "docker"; }

std::string default_method(const Request& request, Protocol protocol) {
  // A WebSocket's data is a message, not the body of its handshake.
  return protocol == Protocol::grpc || (request.data && protocol != Protocol::websocket) ? "POST" : "GET";
}

Scenario assemble(const Settings& settings, const Position& origin, ManifestReader read_manifest) {
  Scenario scenario{.file = origin.file};
  if (!origin.file.empty()) scenario.target.cwd = origin.folder();
  for (const Value* value : settings.all()) find_option(value->key)->apply(scenario, *value);
  if (settings.find("manifest")) read_manifest(scenario, settings);
  if (!scenario.target.is_given())
    throw origin.error(origin.file.empty()
                           ? "nothing to test: give a command after --, an --image, a --manifest "
                             "or a scenario file"
                           : "a scenario needs a 'command', an 'image' or a 'manifest'");
  fill_defaults(scenario, settings);
  check_scenario(scenario, settings);
  return scenario;
}

}  // namespace stopdrill
