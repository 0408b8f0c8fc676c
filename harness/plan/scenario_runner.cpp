#include "plan/scenario_runner.hpp"

#include <list>

#include "drill/lifetime.hpp"
#include "history/thresholds.hpp"
#include "plan/planner.hpp"

namespace stopdrill {
namespace {

/// How a target's instances may run, as far as is known.
enum class Sharing { unknown, side_by_side, in_turn, alone };

/// Whether the options give an instance or a service a port or path that a second one would want too.
bool has_fixed_address(const Scenario& scenario) {
  const auto has_fixed_port = [](const Program& program) { return program.port && program.shares_network(); };
  const std::string& path = scenario.unix_socket;
  return has_fixed_port(scenario.target) ||
         std::ranges::any_of(scenario.services, has_fixed_port, &Service::program) ||
         (scenario.target.shares_network() && !path.empty() && path.find('{') == path.npos);
}

class ScenarioRunner {
 public:
  ScenarioRunner(const RunContext& context, const Scenario& scenario, Cancel& cancel)
      : context_(context),
        scenario_(scenario),
        cancel_(cancel),
        sharing_(has_fixed_address(scenario) ? Sharing::in_turn : Sharing::unknown),
        result_{scenario} {}

  Recording run() {
    const Instant began = Clock::now();
    guarded([&] { prepare(); });
    for (;;) {
      collect();
      if (!cancel_) guarded([&] { start_next(); });
      std::unique_lock lock(mutex_);
      if (threads_.empty()) break;
      changed_.wait(lock, [&] { return has_changed_; });
    }
    for (RoundState& round : rounds_) {
      // Whatever spoiled the baseline, such as a route that ends the target, may have spoiled the others too.
      const auto is_baseline = [](const History& one) { return one.traits.is_baseline; };
      if (!result_.error.empty() && std::ranges::none_of(round.ended, is_baseline)) continue;
      std::ranges::stable_sort(round.ended, {}, [](const History& one) {
        return std::tuple(one.again, one.name, one.at, one.longer, one.attempt);
      });
      std::ranges::move(round.ended, std::back_inserter(result_.drills));
    }
    if (cancel_ && result_.error.empty()) result_.error = "the run was interrupted";
    result_.took = std::chrono::duration_cast<Duration>(Clock::now() - began);
    return std::move(result_);
  }

 private:
  struct RoundState {
    RoundSpec spec;
    std::vector<DrillSpec> started;
    std::deque<History> ended;
    std::vector<PlannedDrill> planned;  ///< And not yet started.
    bool stale = true;                  ///< A drill has ended since it was last planned.
  };

  struct Task {
    RoundState* round;
    PlannedDrill planned;
    Needs needs;
    bool ahead = false;  ///< Only its services may start before the first instance is ready.
  };

  void prepare() {
    const Platform& platform = platform_named(scenario_.platform);
    Program program = scenario_.target;
    program.init |= platform.has_init;
    target_ = Target::of(program);
    stop_signal_ = target_->stop_signal(platform);
    preflight(scenario_, *target_, context_.observer);
    for (const RoundSpec& spec : rounds_of(scenario_, stop_signal_)) rounds_.push_back({spec});
  }

  /// Takes what the drills' threads have left for the planning thread.
  void collect() {
    std::unique_lock lock(mutex_);
    has_changed_ = false;
    auto recorded = std::exchange(recorded_, {});
    const auto finished = std::exchange(finished_, {});
    lock.unlock();
    for (auto& [round, history] : recorded) {
      round->ended.push_back(std::move(history));
      round->stale = true;
    }
    for (const auto thread : finished) threads_.erase(thread);
  }

  bool may_start_another() {
    const bool own_state = has_own_state(scenario_);
    const std::lock_guard lock(mutex_);
    std::size_t most = 1;
    if (own_state && sharing_ == Sharing::side_by_side) most = context_.scheduler.most_running();
    // Services are slow to start, so the second drill's are started ahead, beside the first instance.
    if (own_state && sharing_ == Sharing::unknown && !scenario_.services.empty()) most = 2;
    return !awaiting_turn_ && threads_.size() < most;
  }

  /// Starts one drill at most. When that gets its turn, it wakes us for the next.
  void start_next() {
    if (!may_start_another()) return;
    for (RoundState& round : rounds_) {
      if (std::exchange(round.stale, false)) {
        std::vector<const History*> ended;
        for (const History& history : round.ended) ended.push_back(&history);
        round.planned = plan(scenario_, target_->offers(), round.spec, ended, round.started);
      }
      if (round.planned.empty()) continue;
      start(round, round.planned.front());
      round.planned.erase(round.planned.begin());
      return;
    }
  }

  void start(RoundState& round, const PlannedDrill& planned) {
    round.started.push_back(planned.spec);
    std::unique_lock lock(mutex_);
    const Task task{&round, planned, needs_of(planned.spec), sharing_ == Sharing::unknown && running_ > 0};
    ++running_;
    awaiting_turn_ = true;
    lock.unlock();

    const auto thread = threads_.emplace(threads_.end());
    const auto work = [this, task, thread] {
      guarded([&] { perform(task); });
      context_.observer.ended(scenario_, task.planned.spec);
      update([&] {
        --running_;
        finished_.push_back(thread);
      });
    };
    *thread = try_thread(work);
    // At the process limit it runs here, and planning waits.
    if (!thread->joinable()) work();
  }

  Needs needs_of(const DrillSpec& spec) const {
    const bool heavy = scenario_.concurrency > threshold::heavy_load && !drill_named(spec.name).sends_few;
    return {
        .first = sharing_ == Sharing::unknown && !target_->offers().isolation && scenario_.services.empty(),
        .ports = sharing_ == Sharing::in_turn,
        .state = heavy || !has_own_state(scenario_),
        .alone = spec.again || (spec.attempt == last_attempt && !scenario_.is_worker()) ||
                 sharing_ == Sharing::alone};
  }

  /// This and the next three run on the drill's own thread.
  void perform(const Task& task) {
    if (attempt(task)) return;
    update([&] { sharing_ = Sharing::alone; });
    attempt({task.round, task.planned, {.alone = true}});
  }

  /// Runs the drill. False if other instances may have spoiled it, so that it must run again alone.
  bool attempt(const Task& task) {
    Scheduler::Ticket ticket(context_.scheduler, task.needs);
    while (!cancel_ && !ticket.enter(50ms)) continue;
    if (cancel_) return true;
    bool ignores_port = false;
    update([&] {
      awaiting_turn_ = false;
      ignores_port = ignores_port_;
    });
    const RoundSpec& round = task.round->spec;
    const DrillContext drill{
        scenario_,
        *target_,
        context_.guardian,
        cancel_,
        task.planned,
        round.stops,
        round.stops ? round.signal : stop_signal_,
        ignores_port,
        [&](const std::string& what) { context_.observer.waiting(scenario_, task.planned.spec, what); },
        [&](PortUse use) { report_ready(ticket, use); }};
    Lifetime life(drill);

    const ProcessLimit& limit = context_.process_limit;
    const auto limit_was_reached = [&, before = limit.times_reached()] {
      return limit.times_reached() != before;
    };
    try {
      life.start_dependencies();
      drill.waiting("the first instance to be ready");
      if (task.ahead && !await_first_instance(life.loop)) return false;
      run_drill(life);
    } catch (const Error& error) {
      const bool at_limit = limit_was_reached() || dynamic_cast<const OutOfProcesses*>(&error);
      if (!ticket.alone() && (at_limit || life.failed_early())) return false;
      // A target that dies of a refusal at once may be gone before we see the limit reached.
      const bool near_limit = life.failed_early() && limit.room() < Capacity::processes_each;
      throw at_limit || near_limit ? cannot_run(error.what() + limit.advice(), error.log) : error;
    }
    // A target that was refused a thread may have lost requests through no fault of its own.
    if (limit_was_reached()) {
      if (!ticket.alone()) return false;
      throw cannot_run(OutOfProcesses("run even one instance of the target").what() + limit.advice());
    }

    History history = life.take_history();
    history.alone = ticket.alone();
    update([&] { recorded_.emplace_back(task.round, std::move(history)); });
    life.clean_up();
    return true;
  }

  /// False if the first instance shows that a second cannot run beside it.
  bool await_first_instance(Loop& loop) {
    Sharing sharing{};
    const auto is_known = [&] {
      const std::lock_guard lock(mutex_);
      sharing = sharing_;
      return sharing != Sharing::unknown || running_ == 1;
    };
    loop.until(is_known, Instant::max(), 5ms);
    return sharing <= Sharing::side_by_side;
  }

  void report_ready(Scheduler::Ticket& ticket, PortUse use) {
    ticket.ready(use.exclusive);
    update([&] {
      ignores_port_ |= use.ignores_port;
      sharing_ = std::max(sharing_, use.exclusive ? Sharing::in_turn : Sharing::side_by_side);
    });
  }

  /// Changes the state that `mutex_` guards, and wakes the planning thread.
  void update(const std::function<void()>& change) {
    const std::lock_guard lock(mutex_);
    change();
    has_changed_ = true;
    changed_.notify_one();
  }

  /// Runs `work`. What it throws ends the scenario.
  void guarded(const std::function<void()>& work) {
    try {
      work();
    } catch (const Cancelled&) {
      // Whoever cancelled has said why.
    } catch (const std::exception& failure) {
      const std::lock_guard lock(mutex_);
      if (cancel_.exchange(true)) return;
      result_.error = failure.what();
      if (const auto* error = dynamic_cast<const Error*>(&failure)) result_.error_log = error->log;
    }
  }

  const RunContext& context_;
  const Scenario& scenario_;
  Cancel& cancel_;
  std::unique_ptr<Target> target_;
  Signal stop_signal_{};

  // Only the planning thread changes these. Planning judges the histories, which is too slow for the lock.
  std::deque<RoundState> rounds_;
  std::list<std::jthread> threads_;

  std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable changed_;
  bool has_changed_ = false;
  std::vector<std::pair<RoundState*, History>> recorded_;
  std::vector<std::list<std::jthread>::iterator> finished_;
  int running_ = 0;
  /// The newest drill waits for its turn. No other starts meanwhile: it would only be one more idle thread
  /// under the process limit, or take the turn of a first instance that it has to wait for.
  bool awaiting_turn_ = false;
  Sharing sharing_;
  bool ignores_port_ = false;
  Recording result_;
};

}  // namespace

Recording run_scenario(const RunContext& context, const Scenario& scenario, Cancel& cancel) {
  return ScenarioRunner(context, scenario, cancel).run();
}

}  // namespace stopdrill
