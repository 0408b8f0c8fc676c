#include "scenario/assemble.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "scenario/check.hpp"
#include "scenario/manifest.hpp"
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
         names_tmp(scenario.request().path) || std::ranges::any_of(scenario.request().headers, names_tmp) ||
         (scenario.request().data && names_tmp(*scenario.request().data));
}

void fill_defaults(Scenario& scenario, const Settings& settings) {
  using enum Protocol;
  if (scenario.name.empty()) scenario.name = default_name(scenario);
  if (!settings.find("platform") && !settings.find("manifest") && !scenario.target.image.empty())
    scenario.platform = "docker";
  scenario.target.mounts_tmp = !scenario.target.image.empty() && names_tmp_later(scenario);
  // A WebSocket's data is a message, not the body of its handshake.
  const bool has_body =
      scenario.protocol == grpc || (scenario.request().data && scenario.protocol != websocket);
  if (has_body && !settings.find("request")) scenario.request().method = "POST";
  if (scenario.protocol == https || scenario.protocol == h2 || !scenario.cacert.empty() ||
      !scenario.cert.empty())
    scenario.tls = true;
  // The command line's --signal overrides the file's schedule.
  if (const Value* signal = settings.find("signal"); signal && signal->place.file.empty())
    scenario.schedule.clear();
}

}  // namespace

Scenario assemble(const Settings& settings, const Position& origin) {
  Scenario scenario{.file = origin.file};
  if (!origin.file.empty()) scenario.target.cwd = origin.folder();
  for (const Value* value : settings.all())
    if (const auto apply = find_option(value->key)->apply) apply(scenario, *value);
  if (settings.find("manifest")) fill_from_manifest(scenario, settings);
  if (scenario.target.command.empty() && scenario.target.image.empty())
    throw origin.error(origin.file.empty()
                           ? "nothing to test: give a command after --, an --image, a --manifest "
                             "or a scenario file"
                           : "a scenario needs a 'command', an 'image' or a 'manifest'");
  fill_defaults(scenario, settings);
  check_scenario(scenario, settings);
  return scenario;
}

}  // namespace stopdrill
