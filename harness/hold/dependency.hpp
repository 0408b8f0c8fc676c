#pragma once

#include "hold/hold.hpp"

namespace stopdrill {

/// Keeps back the replies of the target's database, cache or upstream, in the relays in front of them.
class DependencyHold : public Hold {
 public:
  using Hold::Hold;

  bool applies() const override { return Hold::applies() && !setup_.dependencies.empty(); }
  void engage() override { std::ranges::for_each(setup_.dependencies, &Relay::hold); }
  /// Under load a route may take far longer to reach its dependency than it did in the baseline.
  bool is_engaged() const override { return std::ranges::any_of(setup_.dependencies, &Relay::holds_a_reply); }
  Duration least_wait() const override { return longest_unheld(); }
  Failure early_answer() const override { return "the route answered without waiting for a dependency"; }

  Failure verify(std::span<Exchange* const> /*held*/, Failure failure) override {
    if (!failure) return failure;
    if (!is_engaged())
      failure = "no reply passed through the relay: give the target its address as {" + setup_.dependencies.front().name() + "}";
    release(0s, 0s);
    return failure;
  }

  void release(Duration first, Duration each) override {
    for (Relay& relay : setup_.dependencies) relay.release(each, first);
  }
  /// What is held keeps its time, but a request's later round trips need not wait again.
  void stop_catching() override { std::ranges::for_each(setup_.dependencies, &Relay::stop_delaying); }
};

}  // namespace stopdrill
