#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "drill/drill.hpp"
#include "input/load.hpp"
#include "manifest/manifest.hpp"
#include "scenario/fields.hpp"
#include "scenario/options.hpp"
#include "text/pattern.hpp"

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
    scenario.platform = scenario.default_platform();
  scenario.target.mounts_tmp = !scenario.target.image.empty() && names_tmp_later(scenario);
  if (!settings.find("request"))
    for (Request& request : scenario.requests) request.method = scenario.default_method(request);
  if (scenario.protocol == https || scenario.protocol == h2 || !scenario.cacert.empty() ||
      !scenario.cert.empty())
    scenario.tls = true;
  // The command line's --signal overrides the file's schedule.
  if (const Value* signal = settings.find("signal"); signal && signal->position.file.empty())
    scenario.schedule.clear();
}

// These check options that are each valid, but not together. The error names the option to change.

void check_target(const Scenario& scenario, const Settings& settings) {
  check_program(scenario, settings);
  if (!scenario.unix_socket.empty() && settings.find("port"))
    throw settings.error("unix-socket", "cannot be used with --port");
  const auto is_service = [&](const std::string& name) {
    return std::ranges::count(scenario.services, name, &Service::name) > 0;
  };
  for (const auto& [name, address] : scenario.dependencies) {
    if (is_service(name))
      throw settings.error("dependency",
                           quote(name) + " is also a service, so {" + name + "} would be ambiguous");
    const std::size_t brace = address.find('{');
    if (brace == std::string::npos) continue;
    const std::string service = address.substr(brace + 1, address.find_first_of(".}", brace) - brace - 1);
    if (!is_service(service)) throw settings.error("dependency", "there is no service " + quote(service));
  }
}

void check_request(const Request& request, Protocol protocol, const Settings& settings) {
  if (request.method == "HEAD" && request.data) throw settings.error("data", "a HEAD request has no body");
  if (protocol == Protocol::websocket && request.method != "GET")
    throw settings.error("request", "a WebSocket is always opened with GET");
  if (protocol != Protocol::grpc) return;
  if (request.method != "POST") throw settings.error("request", "a gRPC call is always a POST");
  if (std::ranges::count(request.path, '/') < 2 || request.path.ends_with('/'))
    throw settings.error("protocol", "grpc needs --path /package.Service/Method");
}

void check_tls(const Scenario& scenario, const Settings& settings) {
  if (scenario.tls && scenario.protocol == Protocol::h2c)
    throw settings.error("protocol", "h2c is HTTP/2 without TLS; with TLS it is h2");
  if (!scenario.key.empty() && scenario.cert.empty()) throw settings.error("key", "needs --cert");
  // A --before command may create the files.
  if (!scenario.target.before.empty()) return;
  for (const char* key : {"cacert", "cert", "key"}) {
    const Value* value = settings.find(key);
    if (value && value->text.find('{') == std::string::npos && !std::filesystem::exists(file_of(*value)))
      throw value->error("there is no file " + file_of(*value));
  }
}

void check_worker(const Scenario& scenario, const Settings& settings) {
  if (!scenario.is_worker()) return;
  if (scenario.job_started.empty() || scenario.job_done.empty())
    throw settings.error("enqueue", "needs both --job-started and --job-done");
  if (Pattern(scenario.job_started).captures() != Pattern(scenario.job_done).captures())
    throw settings.error("job-done", "both job patterns must capture the id in a group, or neither may");
  if (scenario.via == Via::nginx)
    throw settings.error("via", "cannot be used with a worker, which gets no requests");
}

void check_drills(const Scenario& scenario, const Settings& settings) {
  if (!scenario.signals.empty() && !scenario.schedule.empty())
    throw settings.error("signals", "cannot be used with 'signal'");
  if (scenario.hold && *scenario.hold >= scenario.grace_period())
    throw settings.error("hold", "must be shorter than the grace period of " + show(scenario.grace_period()) +
                                     ". Otherwise even a correct target is killed");
  for (const DrillName drill : scenario.drills)
    if (const std::string why = obstacle_to(drill, scenario); !why.empty())
      throw settings.error("drill", "'" + name_of(drill) + "' " + why);
}

}  // namespace

Scenario assemble(const Settings& settings, const Position& origin) {
  Scenario scenario{.file = origin.file};
  if (!origin.file.empty()) scenario.target.cwd = origin.folder();
  for (const Value* value : settings.values) find_option(value->key)->apply(scenario, *value);
  if (settings.find("manifest")) read_manifest(scenario, settings);
  if (!scenario.target.is_given())
    throw origin.error(origin.file.empty()
                           ? "nothing to test: give a command after --, an --image, a --manifest "
                             "or a scenario file"
                           : "a scenario needs a 'command', an 'image' or a 'manifest'");
  fill_defaults(scenario, settings);
  check_target(scenario, settings);
  for (const Request& request : scenario.requests) check_request(request, scenario.protocol, settings);
  check_tls(scenario, settings);
  check_worker(scenario, settings);
  check_drills(scenario, settings);
  return scenario;
}

}  // namespace stopdrill
