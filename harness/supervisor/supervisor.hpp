#pragma once

#include "target/environment.hpp"
#include "traffic/recorder.hpp"

namespace stopdrill {

/// Tells the user what a drill is waiting for, such as "the target to exit".
using Waiting = std::function<void(const std::string&)>;

/// Stops one instance as production would, and records the hook, the signals, the kill and the exit.
class Supervisor {
 public:
  struct Setup {
    Loop& loop;
    Recorder& recorder;
    const Scenario& scenario;
    Environment& environment;
    Instance& instance;
    const Waiting& waiting;
  };
  /// The model of the scenario's platform.
  static std::unique_ptr<Supervisor> of(const Setup& setup);
  virtual ~Supervisor() = default;

  struct HookOptions {
    /// A hook that only waits does nothing to the target, so it is cut short once this holds. The whole of it
    /// still counts against the grace period and the lag.
    std::function<bool()> may_skip_wait = [] { return true; };
    /// Makes a hook's GET, and says how that failed, if it did.
    std::function<std::string(const std::string& path, Instant deadline)> get;
  };
  /// Runs the pre-stop hook, if there is one.
  virtual void run_hook(const HookOptions& options) = 0;
  /// Sends the drill's signal to the processes that the platform would send it to.
  virtual void signal() = 0;

  struct ExitOptions {
    std::vector<SignalStep> schedule;        ///< In place of the scenario's. Its first signal has been sent.
    std::function<int()> count_connections;  ///< Our idle ones. Called just before a kill.
  };
  /// Sends the rest of the schedule, kills at the end of the grace period, and looks for orphans.
  virtual void await_exit(const ExitOptions& options) = 0;
  /// Stops an instance that the drill has no more use for, and records nothing.
  virtual void stop_unrecorded(Signal signal) = 0;

  /// `stopping` begins with the signal, or with a hook that does more than wait.
  enum class Phase { running, stopping, ended };
  Phase phase() const { return phase_; }
  const std::optional<Instant>& signalled() const { return signalled_; }
  Duration hook_took() const { return hook_took_; }

 protected:
  Phase phase_ = Phase::running;
  std::optional<Instant> signalled_;
  Duration hook_took_{};
};

}  // namespace stopdrill
