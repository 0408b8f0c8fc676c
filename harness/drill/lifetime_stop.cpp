// How a lifetime ends: the hook, the signals, the kill, the orphans and the clean-up check.
#include <filesystem>

#include "drill/lifetime.hpp"
#include "history/thresholds.hpp"
#include "os/processes.hpp"
#include "target/container.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

std::string with_output(const HookResult& result) {
  return result.failure.empty() || result.output.empty() ? result.failure
                                                         : result.failure + ": " + result.output.back();
}

}  // namespace

void Lifetime::pre_stop(const std::function<bool()>& idle) {
  const PreStop& hook = scenario.pre_stop;
  if (hook.sleep == 0s && hook.command.empty() && hook.get.empty()) return;
  brief.waiting("the pre-stop hook");
  const Time began = recorder.note(EventKind::hook_began);
  hook_acts_ = hook.sleep == 0s;
  const Instant deadline = Clock::now() + scenario.hook_limit();

  std::string failure;
  if (!hook.get.empty()) {
    if (get) failure = get(hook.get, deadline);
  } else if (hook.command.empty()) {
    loop.within(std::min(hook.sleep, scenario.hook_limit()), idle);
  } else if (auto* container = dynamic_cast<Container*>(instance_.get())) {
    failure = container->execute(place_->fill_hook(hook.command), deadline).value_or("");
  } else {
    failure = with_output(place_->run(hook.command, deadline));
  }
  hook_took_ = std::max(recorder.note(EventKind::hook_ended, failure) - began, hook.sleep);
}

void Lifetime::send(Signal signal) {
  recorder.note(EventKind::signal, name_of(signal));
  instance_->signal(signal, signal == Signal::kill ? platform.kill_reach : platform.signal_reach);
}

void Lifetime::signal() {
  instance_->read_log();
  signalled_ = Clock::now();
  send(order.signal);
  recorder.note(EventKind::delivered);
}

bool Lifetime::has_exited() {
  return platform.signal_reach == Reach::tree ? instance_->gone().has_value()
                                              : instance_->ending().has_value();
}

void Lifetime::kill() {
  History& history = recorder.history;
  history.survivors = survey(*instance_, order.signal);
  history.open_connections = count_connections();
  // A container's end is reported a little after its last process has gone.
  if (history.survivors.empty() && history.has_socket_evidence) return;
  recorder.note(EventKind::killed);
  instance_->signal(Signal::kill, platform.signal_reach == Reach::tree ? Reach::tree : platform.kill_reach);
}

/// Looks now and then whether the target is asleep: only that part of its time can be a timer or a drain.
bool Lifetime::await_exit_until(Instant deadline) {
  const Instant began = Clock::now();
  for (;;) {
    const Instant look =
        Clock::now() + std::clamp<Clock::duration>((Clock::now() - began) / 20, threshold::sleep_look,
                                                   threshold::rarest_sleep_look);
    if (loop.until([&] { return has_exited(); }, std::min(look, deadline))) return true;
    if (look >= deadline) return false;
    const Time now = recorder.now();
    const auto pids = instance_->pids();
    if (pids.empty()) continue;
    if (std::ranges::none_of(pids, is_busy))
      recorder.history.asleep.push_back(now);
    else
      recorder.history.awake.push_back(recorder.now());
  }
}

void Lifetime::await_exit() {
  History& history = recorder.history;
  const Instant signalled = recorder.instant(history.time_of(EventKind::signal).value_or(0s));
  const Duration grace = scenario.grace_after_hook(hook_took_);
  Instant deadline = signalled + grace;
  brief.waiting("the target to exit, for " + show(grace) + " at most");
  const auto exited = [&] { return has_exited(); };

  std::vector<SignalStep> schedule = scenario.schedule;
  if (order.name == DrillName::twice) schedule = {{order.signal}, {order.signal, threshold::second_signal}};
  Instant next = signalled;
  for (std::size_t i = 1; i < schedule.size(); ++i) {
    next += schedule[i].after;
    if (schedule[i].signal == Signal::kill) deadline = std::min(deadline, next);
    if (next >= deadline || await_exit_until(next)) break;
    send(schedule[i].signal);
  }
  if (!await_exit_until(deadline) && order.signal != Signal::kill) kill();
  // A process may fork between our list of the tree and its death.
  for (int round = 0; round < 30 && !loop.within(1s, exited); ++round)
    instance_->signal(Signal::kill, Reach::tree);
  // A busy engine may take far longer to report the end of a container than the kernel took to end it.
  if (instance_->pids().empty()) loop.within(2min, exited);
  const auto& ending = instance_->ending();
  if (!ending)
    throw cannot_run(instance_->pids().empty() ? "the Docker engine never reported the container's end"
                                               : "the target survived SIGKILL for 30 s",
                     instance_->log().tail());

  const Instant at =
      platform.signal_reach == Reach::tree ? instance_->gone().value_or(ending->at) : ending->at;
  recorder.note_at(recorder.at(at), EventKind::exited);
  Exit& exit = history.exit.emplace(ending->exit);
  exit.after = std::max(Duration(0), std::chrono::duration_cast<Duration>(at - signalled));
  exit.killed = history.event(EventKind::killed) != nullptr;
  sweep_orphans();
  exited_ = true;
  site_->check();
}

void Lifetime::sweep_orphans() {
  const auto gone = [&] { return instance_->gone().has_value(); };
  if (loop.within(threshold::orphan_wait, gone)) return;
  // On a busy machine, a helper that is on its way out may still be waiting for the processor.
  loop.within(threshold::slow_step, [&] { return instance_->is_idle(); });
  if (auto orphans = survey(*instance_, order.signal); !orphans.empty()) {
    recorder.history.survivors = std::move(orphans);
    recorder.note(EventKind::swept);
  }
  for (int round = 0; round < 100 && !gone(); ++round) {
    instance_->signal(Signal::kill, Reach::tree);
    loop.within(50ms, gone);
  }
}

void Lifetime::check_cleanup() {
  if (scenario.after.empty()) return;
  brief.waiting("--after to finish");
  const HookResult result = place_->run_shell(scenario.after, scenario.baseline_timeout());
  site_->check();
  if (!result.failure.empty()) recorder.note(EventKind::after_failed, with_output(result));
}

std::string Lifetime::socket_file() const {
  const auto& exit = recorder.history.exit;
  std::error_code gone;
  const bool forced =
      !exit || exit->killed || order.signal == Signal::kill || recorder.history.event(EventKind::swept);
  return !forced && std::filesystem::is_socket(socket_file_, gone) ? socket_file_ : "";
}

void Lifetime::wind_down() {
  stop_gently();
  instance_.reset();
  if (std::error_code gone; std::filesystem::is_socket(socket_file_, gone))
    std::filesystem::remove(socket_file_, gone);
  for (const Socket& listener : contested_) {
    const auto is_free = [&address = listener.local] {
      if (address.is_unix() || can_rebind(address)) return true;
      Sockets::of()->clear_time_wait(address.port);
      return can_rebind(address);
    };
    // Where both ends closed at once, the kernel keeps ours from being used again for a second.
    loop.within(3s, is_free);
  }
}

void Lifetime::stop_gently() {
  const Program& target = scenario.target;
  const bool leaves_nothing =
      target.image.empty() ? !scenario.services.empty() && has_own_state(scenario) : target.volumes.empty();
  if (leaves_nothing || instance_->gone()) return;
  brief.waiting("the target to exit");
  // After a reload the main process may have handed over to another.
  instance_->signal(brief.stop_signal, instance_->ending() ? Reach::tree : platform.signal_reach);
  const bool main_lives = !instance_->ending();
  loop.within(scenario.grace_period(),
              [&] { return main_lives ? has_exited() : instance_->gone().has_value(); });
}

}  // namespace stopdrill
