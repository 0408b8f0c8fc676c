#pragma once

#include "manifest/manifest.hpp"

// What a Kubernetes workload means beyond the fields of the container that is tested.
namespace stopdrill {

/// One container, with its pod and the object that has the pod. The Values belong to the manifest.
struct Workload {
  const Value& object;  ///< A Deployment, a Pod, a Knative Service or the like.
  const Value& pod;     ///< The `metadata` and `spec` of its pods.
  const Value& container;
  const std::vector<const Value*>& objects;  ///< Every object of the manifest.
};

/// A container's port by number or by name; 0 if there is none.
int port_number(const Value& container, const Value& port);

/// Adds a doubt for each other container of the pod to which a Service sends traffic.
void check_services(const Workload& workload, int tested_port, ScenarioFiller& filler);

bool is_knative(const Workload& workload);
/// The port that Knative gives the container in PORT; 0 for a sidecar.
int knative_port(const Workload& workload);
/// Fills in the protocol, the hook and the grace period that Knative adds, or chooses Cloud Run.
void read_knative(const Workload& workload, ScenarioFiller& filler);

}  // namespace stopdrill
