#pragma once

#include "drill/drill.hpp"
#include "traffic/relay.hpp"

namespace stopdrill {

/// What surrounds the target in one drill: its services, and the relays to its dependencies.
class Dependencies {
 public:
  /// Starts the services in order, and waits for each.
  Dependencies(Loop& loop, Recorder& recorder, const DrillContext& context);
  Dependencies(const Dependencies&) = delete;
  ~Dependencies() {
    while (!services_.empty()) services_.pop_back();
  }

  /// For an instance of the target, with placeholders for the services and the relays.
  std::unique_ptr<Environment> new_environment() const {
    return std::make_unique<Environment>(loop_, context_.guardian, context_.target, outside_, inside_);
  }

  /// Whether a service has ended or a dependency is out of reach.
  bool is_broken() const;
  /// Throws if so: that is never the target's fault.
  void check() const;

  std::list<Relay>& relays() { return relays_; }

 private:
  struct RunningService {
    const Service& service;
    std::unique_ptr<Target> target;
    std::unique_ptr<Environment> environment;
    std::unique_ptr<Instance> instance;
    bool logged_ready = false;
  };

  Address start(const Service& service);
  Address relay_for_target(std::list<Relay>& relays, const std::string& name, const Address& upstream);

  Loop& loop_;
  Recorder& recorder_;
  const DrillContext& context_;
  Names outside_;  ///< Addresses as this machine reaches them.
  Names inside_;   ///< As the target does.
  std::list<RunningService> services_;
  std::list<Relay> bridges_;  ///< To services that the target cannot reach by itself.
  std::list<Relay> relays_;
};

}  // namespace stopdrill
