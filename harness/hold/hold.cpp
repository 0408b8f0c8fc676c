#include "hold/hold.hpp"

#include <climits>

namespace stopdrill {
namespace {

/// Holds nothing: the route is slow enough by itself.
struct LatencyHold : Hold {
  using Hold::Hold;
  int most_requests() const override { return INT_MAX; }
};

/// Keeps back the end of the request's head.
struct HeadHold : Hold {
  using Hold::Hold;
  Failure early_answer() const override { return "the server answered before the request was whole"; }
};

/// Keeps back the end of the request's body, which a route is free to ignore.
struct BodyHold : HeadHold {
  using HeadHold::HeadHold;
  Duration least_wait() const override { return longest_unheld(); }
};

/// Stops reading a large response, so that its end stays inside the target.
struct ReaderHold : Hold {
  using Hold::Hold;
  int most_requests() const override { return threshold::most_readers; }

  Failure verify(std::span<Exchange* const> held, Failure failure) override {
    const auto is_held = [&](Exchange* one) { return one->blocks_response(*setup_.sockets, setup_.length); };
    if (failure || (setup_.sockets && std::ranges::any_of(held, is_held))) return failure;
    return "the kernel took the whole response, so the server held none of it";
  }
};

/// Keeps back the replies of the target's database, cache or upstream, in the relays in front of them.
struct DependencyHold : Hold {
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
      failure = "no reply passed through the relay: give the target its address as {" +
                setup_.dependencies.front().name() + "}";
    release(0s, 0s);
    return failure;
  }

  void release(Duration first, Duration each) override {
    for (Relay& relay : setup_.dependencies) relay.release(each, first);
  }
  /// What is held keeps its time, but a request's later round trips need not wait again.
  void stop_catching() override { std::ranges::for_each(setup_.dependencies, &Relay::stop_delaying); }
};

}  // namespace

std::unique_ptr<Hold> Hold::of(const Setup& setup) {
  switch (setup.kind) {
    case HoldKind::dependency:
      return std::make_unique<DependencyHold>(setup);
    case HoldKind::body:
      return std::make_unique<BodyHold>(setup);
    case HoldKind::head:
      return std::make_unique<HeadHold>(setup);
    case HoldKind::reader:
      return std::make_unique<ReaderHold>(setup);
    case HoldKind::none:
      break;
  }
  return std::make_unique<LatencyHold>(setup);
}

bool Hold::passes_a_proxy(HoldKind kind) {
  const Withheld withheld = traits_of(kind).withheld;
  return withheld != Withheld::head && withheld != Withheld::reading;
}

}  // namespace stopdrill
