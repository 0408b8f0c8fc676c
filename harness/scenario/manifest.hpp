#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenario/scenario.hpp"
#include "scenario/settings.hpp"

namespace stopdrill {

/// Fills what the user did not give from the `manifest` setting: a Kubernetes workload or a Compose file.
/// What cannot be resolved becomes a note, or a bad-input Error if the run would be wrong without it.
void fill_from_manifest(Scenario& scenario, const Settings& settings);

/// What the readers of both kinds of manifest write to. The user's own settings always win.
class Filler {
 public:
  Filler(Scenario& scenario, const Settings& settings);

  /// Whether the user's local command stands in for the container.
  bool is_local() const { return local_; }
  /// As far as it has been filled.
  const Scenario& scenario() const { return scenario_; }
  const std::vector<Variable>& users_variables() const { return users_variables_; }
  /// Whether the manifest has the say on this option.
  bool decides(std::string_view key) const;

  /// Picks by --container. A name such as `web/app` also answers to either of its parts.
  std::size_t pick(const std::vector<std::string>& names) const;

  /// Sets an option from the manifest's value, if there is one.
  void set(std::string_view key, const Value& value);
  /// With no value, notes that it could not be resolved from `source`.
  void set_variable(const std::string& name, const std::optional<std::string>& value,
                    const std::string& source);
  /// Records the variables whose values were written into the manifest's text.
  void add_substitutions(const std::vector<Substitution>& made);
  /// `headers` is a list of `Name: value`.
  void set_probe(const Value& path, const Value& headers);
  /// Takes the only port, or the `likely` one, and gives it. Throws if a choice is needed.
  int set_port(const std::vector<int>& ports, int likely, const Value& where);
  void set_hook(const std::vector<std::string>& command, const Value& where);
  void set_hook(PreStop hook);

  void note(const std::string& text);
  /// Gives a reason why the scenario cannot pass.
  void doubt(const std::string& text);

 private:
  /// Whether the manifest decides the option. If so, records that it has set it.
  bool claim(std::string_view key);

  Scenario& scenario_;
  const Settings& settings_;
  bool local_;
  std::vector<Variable> users_variables_;
};

void read_kubernetes(const std::vector<Value>& documents, Filler& filler);
void read_compose(const Value& document, Filler& filler);

}  // namespace stopdrill
