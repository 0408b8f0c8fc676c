#include "history/thresholds.hpp"
#include "os/processes.hpp"
#include "supervisor/supervisor.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

/// Does what a row of scenario/platform.cpp says that its platform does.
class PlatformModel : public Supervisor {
 public:
  explicit PlatformModel(const Setup& setup)
      : loop_(setup.loop),
        recorder_(setup.recorder),
        scenario_(setup.scenario),
        environment_(setup.environment),
        instance_(setup.instance),
        waiting_(setup.waiting),
        platform_(platform_named(scenario_.platform)) {}

  void run_hook(const HookOptions& options) override;
  void signal() override;
  void await_exit(const ExitOptions& options) override;
  void stop_unrecorded(Signal signal) override;

 private:
  void send(Signal signal);
  bool has_exited() const;
  bool await_exit_until(Instant deadline);
  void kill(int open_connections);
  void record_exit(Instant signalled);
  void kill_orphans();

  Loop& loop_;
  Recorder& recorder_;
  const Scenario& scenario_;
  Environment& environment_;
  Instance& instance_;
  const Waiting& waiting_;
  const Platform& platform_;
};

void PlatformModel::run_hook(const HookOptions& options) {
  const PreStop& hook = scenario_.pre_stop;
  if (hook.sleep == 0s && !hook.acts()) return;
  waiting_("the pre-stop hook");
  const Time began = recorder_.note(EventKind::hook_began);
  if (hook.acts()) phase_ = Phase::stopping;
  const Instant deadline = Clock::now() + scenario_.hook_limit();

  std::string failure;
  if (!hook.acts())
    loop_.within(std::min(hook.sleep, scenario_.hook_limit()), options.may_skip_wait);
  else if (!hook.command.empty())
    failure = instance_.run_hook(hook.command, environment_, deadline);
  else if (options.get)
    failure = options.get(hook.get, deadline);
  hook_took_ = std::max(recorder_.note(EventKind::hook_ended, failure) - began, hook.sleep);
}

void PlatformModel::send(Signal signal) {
  recorder_.note(EventKind::signal, name_of(signal));
  instance_.signal(signal, signal == Signal::kill ? platform_.kill_reach : platform_.signal_reach);
}

void PlatformModel::signal() {
  instance_.read_log();
  phase_ = Phase::stopping;
  send(recorder_.history.signal);
  signalled_ = recorder_.instant(recorder_.note(EventKind::delivered));
}

bool PlatformModel::has_exited() const {
  return platform_.signal_reach == Reach::tree ? instance_.gone().has_value()
                                               : instance_.ending().has_value();
}

void PlatformModel::kill(int open_connections) {
  History& history = recorder_.history;
  history.survivors = list_processes(instance_, history.signal);
  history.open_connections = open_connections;
  // A container's end is reported a little after its last process has gone.
  if (history.survivors.empty() && history.has_socket_evidence) return;
  recorder_.note(EventKind::killed);
  instance_.signal(Signal::kill, platform_.signal_reach == Reach::tree ? Reach::tree : platform_.kill_reach);
}

/// Looks now and then whether the target is asleep: only that part of its time can be a timer or a drain.
bool PlatformModel::await_exit_until(Instant deadline) {
  const Instant began = Clock::now();
  for (;;) {
    const Instant look =
        Clock::now() + std::clamp<Clock::duration>((Clock::now() - began) / 20, threshold::sleep_look,
                                                   threshold::rarest_sleep_look);
    if (loop_.until([&] { return has_exited(); }, std::min(look, deadline))) return true;
    if (look >= deadline) return false;
    const Time now = recorder_.now();
    const auto pids = instance_.pids();
    if (pids.empty()) continue;
    if (std::ranges::none_of(pids, is_busy))
      recorder_.history.asleep.push_back(now);
    else
      recorder_.history.awake.push_back(recorder_.now());
  }
}

void PlatformModel::await_exit(const ExitOptions& options) {
  const Instant signalled = recorder_.instant(recorder_.history.time_of(EventKind::signal).value_or(0s));
  const Duration grace = scenario_.grace_after_hook(hook_took_);
  Instant deadline = signalled + grace;
  waiting_("the target to exit, for " + show(grace) + " at most");

  const auto& schedule = options.schedule.empty() ? scenario_.schedule : options.schedule;
  Instant next = signalled;
  for (std::size_t i = 1; i < schedule.size(); ++i) {
    next += schedule[i].after;
    if (schedule[i].signal == Signal::kill) deadline = std::min(deadline, next);
    if (next >= deadline || await_exit_until(next)) break;
    send(schedule[i].signal);
  }
  if (!await_exit_until(deadline) && recorder_.history.signal != Signal::kill)
    kill(options.count_connections ? options.count_connections() : 0);

  const auto exited = [&] { return has_exited(); };
  // A process may fork between our list of the tree and its death.
  for (int round = 0; round < 30 && !loop_.within(1s, exited); ++round)
    instance_.signal(Signal::kill, Reach::tree);
  // A busy engine may take far longer to report the end of a container than the kernel took to end it.
  if (instance_.pids().empty()) loop_.within(2min, exited);
  record_exit(signalled);
  kill_orphans();
  phase_ = Phase::ended;
}

void PlatformModel::record_exit(Instant signalled) {
  History& history = recorder_.history;
  const auto& ending = instance_.ending();
  if (!ending)
    throw cannot_run(instance_.pids().empty() ? "the Docker engine never reported the container's end"
                                              : "the target survived SIGKILL for 30 s",
                     instance_.log().tail());

  const Instant at =
      platform_.signal_reach == Reach::tree ? instance_.gone().value_or(ending->at) : ending->at;
  recorder_.note_at(recorder_.at(at), EventKind::exited);
  Exit& exit = history.exit.emplace(ending->exit);
  exit.after = std::max(Duration(0), std::chrono::duration_cast<Duration>(at - signalled));
  exit.killed = history.event(EventKind::killed) != nullptr;
}

void PlatformModel::kill_orphans() {
  const auto gone = [&] { return instance_.gone().has_value(); };
  if (loop_.within(threshold::orphan_wait, gone)) return;
  // On a busy machine, a helper that is on its way out may still be waiting for the processor.
  loop_.within(threshold::slow_step, [&] { return instance_.is_idle(); });
  if (auto orphans = list_processes(instance_, recorder_.history.signal); !orphans.empty()) {
    recorder_.history.survivors = std::move(orphans);
    recorder_.note(EventKind::swept);
  }
  for (int round = 0; round < 100 && !gone(); ++round) {
    instance_.signal(Signal::kill, Reach::tree);
    loop_.within(50ms, gone);
  }
}

void PlatformModel::stop_unrecorded(Signal signal) {
  // After a reload the main process may have handed over to another.
  const bool main_lives = !instance_.ending();
  instance_.signal(signal, main_lives ? platform_.signal_reach : Reach::tree);
  loop_.within(scenario_.grace_period(),
               [&] { return main_lives ? has_exited() : instance_.gone().has_value(); });
}

}  // namespace

std::unique_ptr<Supervisor> Supervisor::of(const Setup& setup) {
  return std::make_unique<PlatformModel>(setup);
}

}  // namespace stopdrill
