#include "plan/scheduler.hpp"

#include <future>

#include "support/catch.hpp"

namespace stopdrill::test {
namespace {

/// An instance that asks for its turn on a thread of its own, and keeps it until it is destroyed.
class Applicant {
 public:
  Applicant(Scheduler& admission, Needs needs)
      : asking_(std::async(std::launch::async, [this, &admission, needs] {
          ticket_ = std::make_unique<Scheduler::Ticket>(admission, needs, cancel_);
        })) {}
  Applicant(const Applicant&) = delete;
  ~Applicant() { cancel_ = true; }

  bool gets_in() { return asking_.wait_for(10s) == std::future_status::ready; }
  bool waits() { return asking_.wait_for(30ms) == std::future_status::timeout; }

  /// Gets in, and reports that it is up.
  Scheduler::Ticket& ready(bool needs_ports = false) {
    REQUIRE(gets_in());
    ticket_->ready(needs_ports);
    return *ticket_;
  }
  void leave() { ticket_.reset(); }

 private:
  Cancel cancel_{false};
  std::unique_ptr<Scheduler::Ticket> ticket_;
  std::future<void> asking_;  ///< Last, so that its thread ends before the rest is destroyed.
};

}  // namespace

TEST_CASE("the capacity follows the scarcest resource") {
  constexpr long plenty = 1'000'000;
  CHECK(Capacity::of({2, plenty, plenty}, 0).seats == 48);
  CHECK(Capacity::of({0.5, plenty, plenty}, 0).seats == 12);
  CHECK(Capacity::of({64, plenty, plenty}, 0).seats == 96);
  CHECK(Capacity::of({2, 1024, plenty}, 0).seats == 5);
  CHECK(Capacity::of({2, plenty, 1000}, 0).seats == 15);
  CHECK(Capacity::of({0.01, plenty, 0}, 0).seats == 1);
  CHECK(Capacity::of({0.5, plenty, plenty}, 0).starting == 2);
  CHECK(Capacity::of({8, plenty, plenty}, 0).starting == 16);
}

TEST_CASE("the option --jobs overrides all but the process limit") {
  CHECK(Capacity::of({1, 1024, 1'000'000}, 200).seats == 200);
  CHECK(Capacity::of({1, 1024, 200}, 200).seats == 3);
}

TEST_CASE("instances run side by side, up to the number of seats") {
  Scheduler admission({2, 4});
  Applicant first(admission, {});
  Applicant second(admission, {});
  first.ready();
  second.ready();
  Applicant third(admission, {});
  CHECK(third.waits());
  first.leave();
  CHECK(third.gets_in());
}

TEST_CASE("two that need the same thing take turns, while others go by") {
  const Needs needs = GENERATE(Needs{.ports = true}, Needs{.state = true});
  Scheduler admission({8, 4});
  Applicant first(admission, needs);
  first.ready();
  Applicant second(admission, needs);
  CHECK(Applicant(admission, {}).gets_in());
  CHECK(second.waits());
  first.leave();
  CHECK(second.gets_in());
}

TEST_CASE("the first instance of a target does not start beside one that took ports of its own choosing") {
  const bool took_ports = GENERATE(false, true);
  Scheduler admission({8, 4});
  Applicant running(admission, {.first = true});
  running.ready(took_ports);
  Applicant newcomer(admission, {.first = true});
  CHECK((took_ports ? newcomer.waits() : newcomer.gets_in()));
}

TEST_CASE("a try alone waits for the others to leave, and keeps them out") {
  Scheduler admission({8, 4});
  Applicant running(admission, {});
  running.ready();
  Applicant loner(admission, {.alone = true});
  CHECK(loner.waits());
  running.leave();
  const Scheduler::Ticket& ticket = loner.ready();

  Applicant later(admission, {});
  CHECK(later.waits());
  CHECK(ticket.alone());
  loner.leave();
  CHECK(later.gets_in());
}

TEST_CASE("an instance that was overlapped, however briefly, did not run alone") {
  Scheduler admission({8, 4});
  Applicant first(admission, {});
  const Scheduler::Ticket& ticket = first.ready();
  CHECK(ticket.alone());
  CHECK_FALSE(Applicant(admission, {}).ready().alone());
  CHECK_FALSE(ticket.alone());
}

TEST_CASE("a cancelled wait takes no seat, and holds up no other") {
  Scheduler admission({2, 4});
  Applicant running(admission, {});
  running.ready();
  const Cancel cancelled{true};
  CHECK_THROWS_AS(Scheduler::Ticket(admission, {.alone = true}, cancelled), Cancelled);
  CHECK(Applicant(admission, {}).gets_in());
}

}  // namespace stopdrill::test
