#pragma once

#include "target/environment.hpp"
#include "traffic/relay.hpp"

namespace stopdrill {

/// What surrounds the target in one drill: its companions, and the relays to its dependencies.
class Dependencies {
 public:
  using Waiting = std::function<void(const std::string&)>;

  /// Starts the companions in order, and waits for each.
  Dependencies(Loop& loop, Recorder& recorder, const Guardian& guardian, const Scenario& scenario,
               const Waiting& waiting);
  Dependencies(const Dependencies&) = delete;
  ~Dependencies();

  /// A place for an instance of the target, with the placeholders of this site.
  std::unique_ptr<Environment> new_place() const;

  /// Whether a companion has ended or a dependency is out of reach.
  bool is_broken() const;
  /// Throws if so: that is never the target's fault.
  void check() const;

  std::list<Relay>& dependencies() { return dependencies_; }

 private:
  struct Companion {
    const Service& service;
    std::unique_ptr<Environment> place;
    std::unique_ptr<Instance> instance;
  };

  Address start(const Service& service);
  Address relay_for_target(std::list<Relay>& relays, const std::string& name, const Address& upstream);

  Loop& loop_;
  Recorder& recorder_;
  const Guardian& guardian_;
  const Scenario& scenario_;
  Names outside_;
  Names inside_;
  std::list<Companion> companions_;
  std::list<Relay> bridges_;
  std::list<Relay> dependencies_;
};

}  // namespace stopdrill
