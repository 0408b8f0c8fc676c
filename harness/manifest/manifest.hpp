#pragma once

#include "scenario/fields.hpp"

namespace stopdrill {

/// Sets the options that the user did not give from the `manifest` setting: a Kubernetes workload or a
/// Compose file. What cannot be resolved becomes a note, or a bad-input Error if the run would be wrong
/// without it.
void read_manifest(Scenario& scenario, const Settings& settings);

/// Writes what a manifest says into a scenario. It never replaces an option that the user gave.
class ScenarioFiller {
 public:
  ScenarioFiller(Scenario& scenario, const Settings& settings) : scenario_(scenario), settings_(settings) {}

  /// Whether the user's local command runs in place of the container.
  bool is_local() const { return local_; }
  /// With what has been set so far.
  const Scenario& scenario() const { return scenario_; }
  /// Whether the manifest may set this option.
  bool decides(std::string_view key) const;

  /// The index of the name that --container chooses. `web` and `app` both choose `web/app`.
  std::size_t pick(const Words& names) const;

  /// Sets an option from the manifest's value, if there is one.
  void set(std::string_view key, const Value& value);
  /// With no value, adds a note that the variable could not be read from `source`.
  void set_variable(const std::string& name, const std::optional<std::string>& value,
                    const std::string& source);
  /// Records the variables whose values were written into the manifest's text.
  void add_substitutions(const std::vector<Substitution>& made);
  /// `headers` is a list of `Name: value`.
  void set_probe(const Value& path, const Value& headers);
  /// Sets and returns the only port, or the `likely` one. Throws if the user must choose.
  int set_port(const std::vector<int>& ports, int likely, const Value& where);
  /// Call it only if the manifest decides `pre-stop`: it throws for a hook that cannot run.
  void set_hook(const Words& command, const Value& where);
  void set_hook(PreStop hook);

  void note(const std::string& text);
  /// The scenario cannot pass, as a container that is not run gets traffic from `sender`: `The Service shop`.
  void doubt_traffic(const std::string& sender, const Value& other_container);

 private:
  /// Whether the manifest decides the option. If so, records that it has set it.
  bool claim(std::string_view key);

  Scenario& scenario_;
  const Settings& settings_;
  bool local_ = !scenario_.target.command.empty() && scenario_.target.image.empty();
};

void read_kubernetes(const std::vector<Value>& documents, ScenarioFiller& filler);
void read_compose(const Value& document, ScenarioFiller& filler);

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
