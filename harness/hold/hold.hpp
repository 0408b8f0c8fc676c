#pragma once

#include <span>

#include "traffic/client.hpp"
#include "traffic/relay.hpp"

namespace stopdrill {

/// Why a step of a drill did not work. Empty if it did.
using Failure = std::optional<std::string>;

/// A way to keep requests unfinished across the stop. The client does the part that `HoldTraits` names.
class Hold {
 public:
  struct Setup {
    HoldKind kind;
    Client& client;
    bool proxied;
    std::list<Relay>& dependencies;
    Sockets* sockets;      ///< The target's; null if they are out of sight.
    Duration latency;      ///< Of the route, when nothing holds it.
    std::uint64_t length;  ///< Of its response body.
  };
  static std::unique_ptr<Hold> of(const Setup& setup);
  /// A proxy keeps half a head to itself, and reads a response that its client does not.
  static bool passes_a_proxy(HoldKind kind);

  explicit Hold(const Setup& setup) : setup_(setup) {}
  virtual ~Hold() = default;
  HoldKind kind() const { return setup_.kind; }

  /// Whether it can hold this scenario's requests.
  virtual bool applies() const {
    return setup_.client.can_hold(kind()) && (!setup_.proxied || passes_a_proxy(kind()));
  }
  virtual int most_requests() const { return threshold::most_holds; }

  /// Comes before the first request is sent.
  virtual void engage() {}
  /// Whether it has caught a request.
  virtual bool is_engaged() const { return true; }
  /// How long a request must stay open before it counts as held.
  virtual Duration least_wait() const { return 0s; }
  /// What it means if a response begins before the release. Empty if that does no harm.
  virtual Failure early_answer() const { return std::nullopt; }
  /// Decides, from the open requests and what went wrong with them. After a failure it holds nothing.
  virtual Failure verify(std::span<Exchange* const> /*held*/, Failure failure) { return failure; }

  /// Lets what it holds now go after `first`, and what it catches later after `each`.
  virtual void release(Duration /*first*/, Duration /*each*/) {}
  /// No more requests will arrive.
  virtual void stop_catching() {}

 protected:
  /// A route that ignores a hold answers within this time.
  Duration longest_unheld() const {
    return std::chrono::duration_cast<Duration>(setup_.latency * threshold::latency_spread) +
           threshold::settling;
  }

  const Setup setup_;
};

}  // namespace stopdrill
