#include <fmt/format.h>

#include "manifest/manifest.hpp"

namespace stopdrill {
namespace {

// From knative/serving: DefaultUserPort, DefaultRevisionTimeoutSeconds, and the queue-proxy's
// drainSleepDuration.
constexpr int default_port = 8080;
constexpr const char* default_timeout = "300";
constexpr Duration quiet_period = 30s;

/// Cloud Run takes the same kind of file, but stops an instance in its own way.
bool is_for_cloud_run(const Workload& workload) {
  for (const Value* holder : {&workload.object, &workload.pod})
    for (const char* marks : {"annotations", "labels"})
      for (const Value& mark : (*holder)["metadata"][marks].items)
        if (mark.key.starts_with("run.googleapis.com/") || mark.key == "cloud.googleapis.com/location")
          return true;
  return false;
}

/// The container that gets the requests: the only one, or the one that has a port.
const Value& serving_container(const Workload& workload) {
  for (const Value& container : workload.pod["spec"]["containers"].items)
    if (!container["ports"].items.empty()) return container;
  return workload.container;
}

}  // namespace

bool is_knative(const Workload& workload) {
  return workload.object["apiVersion"].text.starts_with("serving.knative.dev/");
}

int knative_port(const Workload& workload) {
  if (&serving_container(workload) != &workload.container) return 0;
  for (const Value& port : workload.container["ports"].items)
    if (port["containerPort"]) return port_of(port["containerPort"]);
  return default_port;
}

void read_knative(const Workload& workload, ScenarioFiller& filler) {
  if (const Value& serving = serving_container(workload); &serving != &workload.container)
    filler.doubt_traffic("Knative", serving);
  for (const Value& port : workload.container["ports"].items)
    if (port["name"].text == "h2c") filler.set("protocol", port["name"]);
  if (is_for_cloud_run(workload)) filler.set("platform", workload.object.with("cloud-run"));
  if (filler.scenario().platform != "kubernetes") return;

  const Value& given = workload.pod["spec"]["timeoutSeconds"];
  const Value timeout = given && given.text != "0" ? given : workload.object.with(default_timeout);
  filler.set("grace", timeout.with(bytes_of(timeout) + "s"));
  if (!filler.decides("pre-stop")) return;
  filler.set_hook({.sleep = filler.scenario().routing_lag().value_or(0s) + quiet_period});
  filler.note(
      fmt::format("Knative's pre-stop hook was modelled: it waits until no request has arrived for {}",
                  show(quiet_period)));
}

}  // namespace stopdrill
