#include "plan/scheduler.hpp"

#include <future>

#include "history/thresholds.hpp"
#include "support/catch.hpp"

namespace stopdrill::test {

using Ticket = Scheduler::Ticket;

TEST_CASE("the capacity follows the scarcest resource") {
  constexpr long plenty = 1'000'000;
  CHECK(Capacity::of({2, plenty, plenty}, 0).running == 48);
  CHECK(Capacity::of({0.5, plenty, plenty}, 0).running == 12);
  CHECK(Capacity::of({64, plenty, plenty}, 0).running == 96);
  CHECK(Capacity::of({2, 1024, plenty}, 0).running == 5);
  CHECK(Capacity::of({2, plenty, 1000}, 0).running == 15);
  CHECK(Capacity::of({0.01, plenty, 0}, 0).running == 1);
  CHECK(Capacity::of({0.5, plenty, plenty}, 0).starting == 2);
  CHECK(Capacity::of({8, plenty, plenty}, 0).starting == 16);
}

TEST_CASE("the option --jobs overrides all but the process limit") {
  CHECK(Capacity::of({1, 1024, 1'000'000}, 200).running == 200);
  CHECK(Capacity::of({1, 1024, 200}, 200).running == 3);
}

TEST_CASE("instances run side by side, up to the capacity") {
  Scheduler scheduler({2, 4});
  auto first = std::make_unique<Ticket>(scheduler, Needs());
  Ticket second(scheduler, {}), third(scheduler, {});
  CHECK(first->enter());
  CHECK(second.enter());
  CHECK_FALSE(third.enter());
  first.reset();
  CHECK(third.enter());
}

TEST_CASE("two that need the same thing take turns, while others go by") {
  const Needs needs = GENERATE(Needs{.ports = true}, Needs{.state = true});
  Scheduler scheduler({8, 4});
  auto first = std::make_unique<Ticket>(scheduler, needs);
  Ticket second(scheduler, needs);
  CHECK(first->enter());
  CHECK(Ticket(scheduler, {}).enter());
  CHECK_FALSE(second.enter());
  first.reset();
  CHECK(second.enter());
}

TEST_CASE("the first instance of a target does not start beside one that took ports of its own choosing") {
  const bool took_ports = GENERATE(false, true);
  Scheduler scheduler({8, 4}, [] { return Instant(); });
  Ticket running(scheduler, {.first = true}), newcomer(scheduler, {.first = true});
  CHECK(running.enter());
  CHECK_FALSE(newcomer.enter());
  running.ready(took_ports);
  CHECK(newcomer.enter() != took_ports);
}

TEST_CASE("a slow start holds others up only for a while") {
  const auto [needs, starts, patience] = GENERATE(table<Needs, int, Duration>(
      {{Needs{.first = true}, 4, threshold::may_take_ports}, {Needs(), 1, threshold::counts_as_starting}}));
  Instant now;
  Scheduler scheduler({8, starts}, [&] { return now; });
  Ticket slow(scheduler, needs), next(scheduler, needs);
  CHECK(slow.enter());
  now += patience - 1ms;
  CHECK_FALSE(next.enter());
  now += 1ms;
  CHECK(next.enter());
}

TEST_CASE("a try alone waits for the others to leave, and keeps them out") {
  Scheduler scheduler({8, 4});
  auto running = std::make_unique<Ticket>(scheduler, Needs());
  CHECK(running->enter());
  auto alone = std::make_unique<Ticket>(scheduler, Needs{.alone = true});
  Ticket later(scheduler, {});
  CHECK_FALSE(alone->enter());
  CHECK_FALSE(later.enter());
  running.reset();
  CHECK(alone->enter());
  CHECK_FALSE(later.enter());
  CHECK(alone->alone());
  alone.reset();
  CHECK(later.enter());
}

TEST_CASE("an instance that was overlapped, however briefly, did not run alone") {
  Scheduler scheduler({8, 4});
  Ticket first(scheduler, {});
  CHECK(first.enter());
  CHECK(first.alone());
  {
    Ticket brief(scheduler, {});
    CHECK(brief.enter());
    CHECK_FALSE(brief.alone());
  }
  CHECK_FALSE(first.alone());
}

TEST_CASE("a ticket that is given up holds up no other") {
  Scheduler scheduler({2, 4});
  Ticket running(scheduler, {});
  CHECK(running.enter());
  CHECK_FALSE(Ticket(scheduler, {.alone = true}).enter());
  CHECK(Ticket(scheduler, {}).enter());
}

TEST_CASE("a ticket that waits on another thread is woken when its turn comes") {
  Scheduler scheduler({1, 4});
  auto first = std::make_unique<Ticket>(scheduler, Needs());
  Ticket second(scheduler, {});
  CHECK(first->enter());
  auto entered = std::async(std::launch::async, [&] { return second.enter(1h); });
  first.reset();
  CHECK(entered.get());
}

}  // namespace stopdrill::test
