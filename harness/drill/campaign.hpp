#pragma once

#include <list>
#include <thread>

#include "drill/admission.hpp"
#include "drill/lifetime.hpp"
#include "drill/run.hpp"

namespace stopdrill {

/// What all the scenarios of a run share.
struct Commons {
  const Guardian& guardian;
  Admission& admission;
  Observer& observer;  ///< Safe to call from any thread.
};

/// Runs one scenario's drills, each on a thread of its own, so that no drill's work shifts another's clock.
class Campaign {
 public:
  Campaign(const Commons& commons, const Scenario& scenario, Cancel& cancel);

  /// Returns when every instance has gone.
  Recording run();

 private:
  /// How this target's instances may run, as far as is known (rule 11).
  enum class Company { unknown, side_by_side, in_turn, alone };

  struct Progress {
    Series series;
    std::vector<Order> started;
    std::deque<History> ended;
    bool stale = true;  ///< Something has changed since it was last planned.
  };

  struct Attempt {
    Progress* progress;
    Step step;
    Needs needs;
    bool ahead = false;  ///< Its target must wait until the first instance is ready.
  };

  void check_setup();
  std::size_t most_at_once() const;
  void start_what_can_start();
  Needs needs_of(const Order& order) const;
  void see_through(const Attempt& attempt);
  void live(const Attempt& attempt);
  /// Changes the state below, and wakes the planning thread.
  void update(const std::function<void()>& change);
  void fail(const std::string& message, std::vector<std::string> log = {});

  const Commons& commons_;
  const Scenario& scenario_;
  Cancel& cancel_;
  Signal stop_signal_{};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Progress> progress_;
  std::list<std::thread> threads_;
  std::vector<std::list<std::thread>::iterator> finished_;
  Company company_ = Company::unknown;
  bool seated_ =
      false;  ///< The first lifetime has been admitted, so one that waits for it cannot keep it out.
  bool roams_ = false;
  Recording result_;
};

}  // namespace stopdrill
