#pragma once

#include <list>
#include <thread>

#include "drill/lifetime.hpp"
#include "os/process_limit.hpp"
#include "plan/planner.hpp"
#include "plan/run.hpp"
#include "plan/scheduler.hpp"

namespace stopdrill {

/// What all the scenarios of a run share.
struct RunContext {
  const Guardian& guardian;
  Scheduler& admission;
  const ProcessLimit& process_limit;
  Observer& observer;
};

/// Runs one scenario's drills, each on a thread of its own, so that no drill's work shifts another's clock.
class ScenarioRunner {
 public:
  ScenarioRunner(const RunContext& commons, const Scenario& scenario, Cancel& cancel);

  /// Returns when every instance has gone.
  Recording run();

 private:
  /// How this target's instances may run, as far as is known.
  enum class Company { unknown, side_by_side, in_turn, alone };

  struct Progress {
    Series series;
    std::vector<DrillSpec> started;
    std::deque<History> ended;
    std::vector<Step> planned;  ///< And not yet started.
    bool stale = true;          ///< Something has changed since it was last planned.
  };

  struct Attempt {
    Progress* progress;
    Step step;
    Needs needs;
    bool ahead = false;  ///< Its target must wait until the first instance is ready.
  };

  void check_setup();
  void collect();
  std::size_t most_at_once() const;
  bool may_start_another();
  void start_what_can_start();
  void start(Progress& progress, const Step& step);
  Needs needs_of(const DrillSpec& order) const;
  void see_through(const Attempt& attempt);
  void live(const Attempt& attempt);
  void run_checked(Lifetime& life, const Scheduler::Ticket& ticket) const;
  /// Changes the state below, and wakes the planning thread.
  void update(const std::function<void()>& change);
  void fail(const std::string& message, std::vector<std::string> log = {});

  const RunContext& commons_;
  const Scenario& scenario_;
  Cancel& cancel_;
  Signal stop_signal_{};

  // Only the planning thread uses these. Planning judges the histories, which is too slow for the lock.
  std::deque<Progress> progress_;
  std::list<std::jthread> threads_;

  std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable changed_;
  bool has_changed_ = false;
  std::vector<std::pair<Progress*, History>> recorded_;
  std::vector<std::list<std::jthread>::iterator> finished_;
  int running_ = 0;
  /// The newest drill has not been admitted yet. No other starts meanwhile: it would only be one more idle
  /// thread under the process limit, or take the seat of a first instance that it has to wait for.
  bool awaiting_seat_ = false;
  Company company_ = Company::unknown;
  bool roams_ = false;
  Recording result_;
};

}  // namespace stopdrill
