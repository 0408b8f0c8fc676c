#include "scenario/check.hpp"

#include <filesystem>

#include "scenario/options.hpp"
#include "scenario/read.hpp"
#include "text/pattern.hpp"

namespace stopdrill {
namespace {

/// Why a drill that the user named cannot run, or "".
std::string obstacle(DrillName drill, const Scenario& scenario) {
  using enum DrillName;
  if (drill == jobs)
    return scenario.is_worker() ? "" : "needs a worker: give --enqueue, --job-started and --job-done";
  if (drill == quiet || drill == twice || drill == startup) return "";
  if (scenario.is_worker()) return "sends requests, but --enqueue makes the target a worker";
  if (drill == routing && scenario.routing_lag().value_or(0s) == 0s)
    return "needs a lag above 0: give --lag, or --platform kubernetes";
  if (drill == dependency && scenario.dependencies.empty()) return "needs --dependency";
  if ((drill == head || drill == download) && !scenario.is_http1()) return "works only with http and https";
  return "";
}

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
    if (const std::string why = obstacle(drill, scenario); !why.empty())
      throw settings.error("drill", "'" + name_of(drill) + "' " + why);
}

}  // namespace

void check_program(const Scenario& scenario, const Settings& settings) {
  for (const Option& option : options()) {
    const Value* value = option.needs.empty() ? nullptr : settings.find(option.name);
    if (!value || settings.find(option.needs) || scenario.manifest.sets(option.needs)) continue;
    if (option.form != Option::Form::flag || flag_of(*value))
      throw value->error("needs --" + std::string(option.needs));
  }
  if (!scenario.target.image.empty()) return;
  const std::string& first = scenario.target.command.front();
  const std::size_t equals = first.find('=');
  if (equals != std::string::npos && is_word(first.substr(0, equals), "_"))
    throw bad_input("no shell runs the command, so it cannot start with " + first.substr(0, equals) +
                    "=. Use --env");
  if (first.empty()) throw bad_input("the command's first word is empty");
}

void check_scenario(const Scenario& scenario, const Settings& settings) {
  check_target(scenario, settings);
  for (const Request& request : scenario.requests) check_request(request, scenario.protocol, settings);
  check_tls(scenario, settings);
  check_worker(scenario, settings);
  check_drills(scenario, settings);
}

}  // namespace stopdrill
