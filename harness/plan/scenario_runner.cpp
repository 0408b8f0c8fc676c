#include "plan/scenario_runner.hpp"

#include <fmt/format.h>

#include "drill/drills.hpp"
#include "drill/load.hpp"
#include "history/thresholds.hpp"
#include "os/thread.hpp"
#include "proxy/nginx.hpp"
#include "target/engine.hpp"
#include "target/image.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

/// Unwinds a lifetime that has to be tried alone.
struct Crowded {};

bool has_fixed_port(const Program& program) { return program.port && program.shares_network(); }

bool has_fixed_path(const Scenario& scenario) {
  return scenario.target.shares_network() && !scenario.unix_socket.empty() &&
         scenario.unix_socket.find('{') == std::string::npos;
}

}  // namespace

ScenarioRunner::ScenarioRunner(const RunContext& commons, const Scenario& scenario, Cancel& cancel)
    : commons_(commons), scenario_(scenario), cancel_(cancel), result_{scenario} {}

/// Finds what is missing before anything starts.
void ScenarioRunner::check_setup() {
  const Platform& platform = platform_named(scenario_.platform);
  const Program& target = scenario_.target;
  stop_signal_ = platform.signal;
  if (!target.image.empty()) {
    const Image image = Image::inspect(target.image);
    if (platform.image_signal) stop_signal_ = image.stop_signal.value_or(Signal::term);
    if (!Engine::current().is_local() && !scenario_.is_worker() && !target.port && !image.port)
      throw cannot_run(
          "on a remote or rootless engine we cannot see what the container listens on: give --port");
  }
  if (scenario_.via == Via::nginx || std::ranges::count(scenario_.drills, DrillName::rollout))
    Nginx::program();

  const std::size_t limit = descriptor_limit();
  const std::size_t each = scenario_.protocol == Protocol::websocket ? 3
                           : scenario_.via == Via::nginx             ? 2
                                                                     : 1;
  if (const std::size_t needed = each * std::size_t(scenario_.concurrency) * 103 / 100 + 200; needed > limit)
    throw cannot_run(fmt::format(
        "-c {} needs about {} descriptors, and the hard limit is {}: raise it (ulimit -Hn), or lower -c",
        scenario_.concurrency, needed, limit));
  if (!scenario_.is_safe() && !scenario_.is_worker())
    commons_.observer.notice(
        scenario_,
        fmt::format("{} {} may change state, and will be sent many times: at most {} in each drill.",
                    scenario_.request().method, scenario_.request().path,
                    4 * scenario_.concurrency + Load::most_unsafe_arrivals));
}

Recording ScenarioRunner::run() {
  const Instant began = Clock::now();
  try {
    check_setup();
  } catch (const std::exception& error) {
    fail(error.what());
  }
  for (const Series& series : series_of(scenario_, stop_signal_)) progress_.push_back({series});
  const bool fixed_ports = has_fixed_port(scenario_.target) || has_fixed_path(scenario_) ||
                           std::ranges::any_of(scenario_.services, has_fixed_port, &Service::program);
  if (fixed_ports) company_ = Company::in_turn;

  for (;;) {
    collect();
    if (!cancel_) start_what_can_start();
    std::unique_lock lock(mutex_);
    if (threads_.empty()) break;
    changed_.wait(lock, [&] { return has_changed_; });
  }
  for (Progress& progress : progress_) {
    std::ranges::stable_sort(progress.ended, {}, [](const History& one) {
      return std::tuple(one.again, one.name, one.at, one.longer, one.attempt);
    });
    std::ranges::move(progress.ended, std::back_inserter(result_.drills));
  }
  if (cancel_ && result_.error.empty()) result_.error = "the run was interrupted";
  result_.took = std::chrono::duration_cast<Duration>(Clock::now() - began);
  return std::move(result_);
}

/// Takes what the drills' threads have left for the planning thread.
void ScenarioRunner::collect() {
  std::unique_lock lock(mutex_);
  has_changed_ = false;
  auto recorded = std::exchange(recorded_, {});
  const auto finished = std::exchange(finished_, {});
  lock.unlock();
  for (auto& [progress, history] : recorded) {
    progress->ended.push_back(std::move(history));
    progress->stale = true;
  }
  for (const auto thread : finished) threads_.erase(thread);
}

std::size_t ScenarioRunner::most_at_once() const {
  if (!has_own_state(scenario_)) return 1;
  if (company_ == Company::side_by_side) return commons_.admission.seats();
  // Companions are slow to start, so the second drill's are started ahead, beside the first instance.
  return company_ == Company::unknown && !scenario_.services.empty() ? 2 : 1;
}

bool ScenarioRunner::may_start_another() {
  const std::lock_guard lock(mutex_);
  return !awaiting_seat_ && threads_.size() < most_at_once();
}

void ScenarioRunner::start_what_can_start() {
  for (Progress& progress : progress_) {
    if (!may_start_another()) return;
    if (std::exchange(progress.stale, false)) {
      std::vector<History*> ended;
      for (History& history : progress.ended) ended.push_back(&history);
      progress.planned = plan(scenario_, progress.series, ended, progress.started);
    }
    if (progress.planned.empty()) continue;
    start(progress, progress.planned.front());
    progress.planned.erase(progress.planned.begin());
    // Its admission wakes us for the next.
    return;
  }
}

void ScenarioRunner::start(Progress& progress, const Step& step) {
  progress.started.push_back(step.order);
  std::unique_lock lock(mutex_);
  const Attempt attempt{&progress, step, needs_of(step.order), company_ == Company::unknown && running_ > 0};
  ++running_;
  awaiting_seat_ = true;
  lock.unlock();

  const auto thread = threads_.emplace(threads_.end());
  const auto work = [this, attempt, thread] {
    see_through(attempt);
    update([&] {
      --running_;
      finished_.push_back(thread);
    });
  };
  *thread = try_thread(work);
  // At the process limit it runs here, and planning waits.
  if (!thread->joinable()) work();
}

Needs ScenarioRunner::needs_of(const DrillSpec& order) const {
  const bool heavy = scenario_.concurrency > threshold::heavy_load && order.name != DrillName::quiet &&
                     order.name != DrillName::keepalive;
  const bool on_host = scenario_.target.image.empty() && scenario_.services.empty();
  return {.first = company_ == Company::unknown && on_host,
          .ports = company_ == Company::in_turn,
          .state = heavy || !has_own_state(scenario_),
          .alone = order.again || (order.attempt == last_attempt && !scenario_.is_worker()) ||
                   company_ == Company::alone};
}

void ScenarioRunner::see_through(const Attempt& attempt) {
  try {
    try {
      live(attempt);
    } catch (const Crowded&) {
      update([&] { company_ = Company::alone; });
      live({attempt.progress, attempt.step, {.alone = true}});
    }
  } catch (const Cancelled&) {
    // Whoever cancelled has said why.
  } catch (const Error& error) {
    fail(error.what(), error.log);
  } catch (const std::exception& error) {
    fail(error.what());
  }
  commons_.observer.ended(scenario_, attempt.step.order);
}

void ScenarioRunner::live(const Attempt& attempt) {
  Scheduler::Ticket ticket(commons_.admission, attempt.needs, cancel_);
  const Series& series = attempt.progress->series;
  DrillContext brief{scenario_,    commons_.guardian, cancel_,
                     attempt.step, series.stops,      series.stops ? series.signal : stop_signal_};
  update([&] {
    awaiting_seat_ = false;
    brief.ignores_port = roams_;
  });
  brief.waiting = [&](const std::string& what) {
    commons_.observer.waiting(scenario_, attempt.step.order, what);
  };
  brief.ready = [&](DrillContext::Arrival arrival) {
    ticket.ready(arrival.needs_ports);
    update([&] {
      roams_ |= arrival.ignores_port;
      company_ = std::max(company_, arrival.needs_ports ? Company::in_turn : Company::side_by_side);
    });
  };
  brief.may_start = [&] {
    const std::lock_guard lock(mutex_);
    if (attempt.ahead && company_ > Company::side_by_side) throw Crowded{};
    return !attempt.ahead || company_ == Company::side_by_side || running_ == 1;
  };

  Lifetime life(brief);
  run_checked(life, ticket);
  History history = life.history();
  history.alone = ticket.alone();
  update([&] { recorded_.emplace_back(attempt.progress, std::move(history)); });
  life.wind_down();
}

/// Runs the drill. Throws Crowded if other instances may have spoiled it.
void ScenarioRunner::run_checked(Lifetime& life, const Scheduler::Ticket& ticket) const {
  const ProcessLimit& limit = commons_.process_limit;
  const long reached_before = limit.times_reached();
  const auto was_reached = [&] { return limit.times_reached() != reached_before; };
  try {
    run_drill(life);
    // A target that was refused a thread may have lost requests through no fault of its own.
    if (was_reached()) throw OutOfProcesses("run even one instance of the target");
  } catch (const Error& error) {
    const bool at_limit = was_reached() || dynamic_cast<const OutOfProcesses*>(&error);
    if (!ticket.alone() && (at_limit || life.failed_to_stand())) throw Crowded{};
    // A target that dies of a refusal at once may be gone before we see the limit reached.
    const bool near_limit = life.failed_to_stand() && limit.room() < Capacity::processes_each;
    if (at_limit || near_limit) throw cannot_run(error.what() + limit.advice(), error.log);
    throw;
  }
}

void ScenarioRunner::update(const std::function<void()>& change) {
  const std::lock_guard lock(mutex_);
  change();
  has_changed_ = true;
  changed_.notify_one();
}

void ScenarioRunner::fail(const std::string& message, std::vector<std::string> log) {
  const std::lock_guard lock(mutex_);
  if (cancel_.exchange(true)) return;
  result_.error = message;
  result_.error_log = std::move(log);
}

}  // namespace stopdrill
