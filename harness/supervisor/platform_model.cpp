#include "history/thresholds.hpp"
#include "os/processes.hpp"
#include "supervisor/supervisor.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

/// Does what a row of scenario/platform.cpp says that its platform does.
class PlatformModel : public Supervisor, private Supervisor::Setup {
 public:
  explicit PlatformModel(const Supervisor::Setup& setup) : Supervisor::Setup(setup) {}

  void run_hook(const HookOptions& options) override {
    const PreStop& hook = scenario.pre_stop;
    if (hook.sleep == 0s && !hook.acts()) return;
    waiting("the pre-stop hook");
    const Time began = recorder.note(EventKind::hook_began);
    if (hook.acts()) phase_ = Phase::stopping;
    const Instant deadline = Clock::now() + scenario.hook_limit();

    std::string failure;
    if (!hook.acts())
      loop.within(std::min(hook.sleep, scenario.hook_limit()), options.may_skip_wait);
    else if (!hook.command.empty())
      failure = instance.run_hook(hook.command, environment, deadline);
    else if (options.get)
      failure = options.get(hook.get, deadline);
    hook_took_ = std::max(recorder.note(EventKind::hook_ended, failure) - began, hook.sleep);
  }

  void signal() override {
    instance.read_log();
    phase_ = Phase::stopping;
    send(recorder.history.signal);
    signalled_ = recorder.instant(recorder.note(EventKind::delivered));
  }

  void await_exit(const ExitOptions& options) override {
    const Instant signalled = recorder.instant(recorder.history.time_of(EventKind::signal).value_or(0s));
    const Duration grace = scenario.grace_after_hook(hook_took_);
    Instant deadline = signalled + grace;
    waiting("the target to exit, for " + show(grace) + " at most");

    const auto& schedule = options.schedule.empty() ? scenario.schedule : options.schedule;
    Instant next = signalled;
    for (std::size_t i = 1; i < schedule.size(); ++i) {
      next += schedule[i].after;
      if (schedule[i].signal == Signal::kill) deadline = std::min(deadline, next);
      if (next >= deadline || await_exit_until(next)) break;
      send(schedule[i].signal);
    }
    if (!await_exit_until(deadline) && recorder.history.signal != Signal::kill) kill(options);

    const auto exited = [&] { return has_exited(); };
    // A process may fork between our list of the tree and its death.
    for (int round = 0; round < 30 && !loop.within(1s, exited); ++round)
      instance.signal(Signal::kill, Reach::tree);
    // A busy engine may take far longer to report the end of a container than the kernel took to end it.
    if (instance.pids().empty()) loop.within(2min, exited);
    record_exit(signalled);
    kill_orphans();
    phase_ = Phase::ended;
  }

  void stop_unrecorded(Signal signal) override {
    // After a reload the main process may have handed over to another.
    const bool main_lives = !instance.ending();
    instance.signal(signal, main_lives ? platform_.signal_reach : Reach::tree);
    loop.within(scenario.grace_period(),
                [&] { return main_lives ? has_exited() : instance.gone().has_value(); });
  }

 private:
  void send(Signal signal) {
    recorder.note(EventKind::signal, name_of(signal));
    instance.signal(signal, signal == Signal::kill ? platform_.kill_reach : platform_.signal_reach);
  }

  bool has_exited() const {
    return platform_.signal_reach == Reach::tree ? instance.gone().has_value()
                                                 : instance.ending().has_value();
  }

  /// Also samples whether the target is asleep: only that part of its time can be a timer or a drain.
  bool await_exit_until(Instant deadline) {
    const Instant began = Clock::now();
    for (;;) {
      const Instant next_sample =
          Clock::now() + std::clamp<Clock::duration>((Clock::now() - began) / 20, threshold::sleep_look,
                                                     threshold::rarest_sleep_look);
      if (loop.until([&] { return has_exited(); }, std::min(next_sample, deadline))) return true;
      if (next_sample >= deadline) return false;
      const Time now = recorder.now();
      const auto pids = instance.pids();
      if (pids.empty()) continue;
      if (std::ranges::none_of(pids, is_busy))
        recorder.history.asleep.push_back(now);
      else
        recorder.history.awake.push_back(recorder.now());
    }
  }

  void kill(const ExitOptions& options) {
    History& history = recorder.history;
    history.survivors = list_processes(instance, history.signal);
    history.open_connections = options.count_connections ? options.count_connections() : 0;
    // A container's end is reported a little after its last process has gone.
    if (history.survivors.empty() && history.has_socket_evidence) return;
    recorder.note(EventKind::killed);
    instance.signal(Signal::kill, platform_.signal_reach == Reach::tree ? Reach::tree : platform_.kill_reach);
  }

  void record_exit(Instant signalled) {
    History& history = recorder.history;
    const auto& ending = instance.ending();
    if (!ending)
      throw cannot_run(instance.pids().empty() ? "the Docker engine never reported the container's end"
                                               : "the target survived SIGKILL for 30 s",
                       instance.log().tail());

    const Instant at =
        platform_.signal_reach == Reach::tree ? instance.gone().value_or(ending->at) : ending->at;
    recorder.note_at(recorder.at(at), EventKind::exited);
    Exit& exit = history.exit.emplace(ending->exit);
    exit.after = std::max(Duration(0), std::chrono::duration_cast<Duration>(at - signalled));
    exit.killed = history.event(EventKind::killed) != nullptr;
  }

  void kill_orphans() {
    const auto gone = [&] { return instance.gone().has_value(); };
    if (loop.within(threshold::orphan_wait, gone)) return;
    // On a busy machine, a helper process that is about to exit may still be waiting for the processor.
    loop.within(threshold::slow_step, [&] { return instance.is_idle(); });
    if (auto orphans = list_processes(instance, recorder.history.signal); !orphans.empty()) {
      recorder.history.survivors = std::move(orphans);
      recorder.note(EventKind::swept);
    }
    for (int round = 0; round < 100 && !gone(); ++round) {
      instance.signal(Signal::kill, Reach::tree);
      loop.within(50ms, gone);
    }
  }

  const Platform& platform_ = platform_named(scenario.platform);
};

}  // namespace

std::unique_ptr<Supervisor> Supervisor::of(const Setup& setup) {
  return std::make_unique<PlatformModel>(setup);
}

}  // namespace stopdrill
