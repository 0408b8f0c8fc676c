#include "manifest/manifest.hpp"
#include "text/pattern.hpp"

namespace stopdrill {
namespace {

bool selects(const Value& service, const Workload& workload) {
  const Value& ours = workload.object["metadata"]["namespace"];
  const Value& theirs = service["metadata"]["namespace"];
  if (service["kind"].text != "Service" || (ours && theirs && ours.text != theirs.text)) return false;
  const std::vector<Value>& selector = service["spec"]["selector"].items;
  return !selector.empty() && std::ranges::all_of(selector, [&](const Value& label) {
    const Value* found = workload.pod["metadata"]["labels"].find(label.key);
    return found && found->text == label.text;
  });
}

bool declares(const Value& container, const Value& port) {
  return std::ranges::any_of(container["ports"].items, [&](const Value& declared) {
    return declared[is_number(port.text) ? "containerPort" : "name"].text == port.text;
  });
}

/// The pod's other containers that keep running, native sidecars included.
std::vector<const Value*> others_of(const Workload& workload) {
  std::vector<const Value*> others;
  for (const Value& other : workload.pod["spec"]["containers"].items)
    if (&other != &workload.container) others.push_back(&other);
  for (const Value& other : workload.pod["spec"]["initContainers"].items)
    if (other["restartPolicy"].text == "Always") others.push_back(&other);
  return others;
}

/// The other container that listens on this port, or null.
const Value* receiver_of(const Value& port, const Workload& workload, int tested_port) {
  const int number = port_number(workload.container, port);
  if (declares(workload.container, port) || (number != 0 && number == tested_port)) return nullptr;
  const std::vector<const Value*> others = others_of(workload);
  for (const Value* other : others)
    if (declares(*other, port)) return other;
  // A container need not declare its ports. If the tested one does, this port belongs to one that does not.
  for (const Value* other : others)
    if (number != 0 && tested_port != 0 && (*other)["ports"].items.empty()) return other;
  return nullptr;
}

/// A failed request for metrics is not lost work.
bool is_monitoring(const Value& named) {
  static const Pattern word("metrics|prom|exporter|telemetry|monitor|stats");
  return word.find(named["name"].text).has_value();
}

}  // namespace

void check_services(const Workload& workload, int tested_port, ScenarioFiller& filler) {
  for (const Value* service : workload.objects) {
    if (!selects(*service, workload)) continue;
    for (const Value& port : (*service)["spec"]["ports"].items) {
      if (is_monitoring(port) || (port["protocol"] && port["protocol"].text != "TCP")) continue;
      const Value* receiver =
          receiver_of(port[port["targetPort"] ? "targetPort" : "port"], workload, tested_port);
      if (receiver && !is_monitoring(*receiver))
        filler.doubt_traffic("The Service " + (*service)["metadata"]["name"].text, *receiver);
    }
  }
}

}  // namespace stopdrill
