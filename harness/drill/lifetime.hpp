#pragma once

#include "drill/dependencies.hpp"
#include "drill/own_state.hpp"
#include "drill/step.hpp"
#include "text/pattern.hpp"
#include "traffic/client.hpp"

namespace stopdrill {

/// What a lifetime is given, and how it reports back.
struct DrillContext {
  const Scenario& scenario;
  const Guardian& guardian;
  const Cancel& cancel;
  Step step;
  bool stops = true;          ///< The order's signal stops the target, rather than reloading it.
  Signal stop_signal{};       ///< What does stop it.
  bool ignores_port = false;  ///< An earlier instance ignored the port that it was given.
  Dependencies::Waiting waiting;

  struct Arrival {
    bool ignores_port = false;
    bool needs_ports = false;  ///< It holds a port or path that a second instance would want too.
  };
  std::function<void(Arrival)> ready;
  /// Whether the target may start yet; its companions need not wait. Throws if it must start alone instead.
  std::function<bool()> may_start;
};

/// One fresh lifetime of the target, from its companions' start to its end. It stops the target as the
/// platform would, and records. It never judges.
class Lifetime {
 public:
  explicit Lifetime(const DrillContext& brief);

  /// Starts the companions, and runs --before.
  void prepare();
  void start(bool serves);
  /// The target is up, on the port that it was given unless it `ignores_port`. Looks at its processes.
  void announce_ready(bool ignores_port = false);
  std::unique_ptr<Client> open_client(Route route);

  /// Runs the loop until `done`, or for `span`. Throws if the target or a companion ends meanwhile.
  bool await(const std::string& what, Duration span, const std::function<bool()>& done, Duration tick = 20ms);
  void pause(const std::string& what, Duration span) {
    await(what, span, [] { return false; });
  }
  void check_alive(Instance& instance);

  /// Runs the pre-stop hook. A plain wait is cut short once `idle` holds, since it does nothing to the
  /// target; the whole of it still counts against the grace period and the lag.
  void pre_stop(const std::function<bool()>& idle = [] { return true; });
  Duration hook_took() const { return hook_took_; }
  /// Sends the order's signal to whom the platform sends it.
  void signal();
  /// Sends the rest of the schedule, kills at the end of the grace period, and looks for orphans.
  void await_exit();
  /// Runs --after.
  void check_cleanup();
  /// Starts another instance in the same place, after an exit.
  void replace();

  /// The target has bound a Unix socket to this path, which another instance would want too.
  void remember_socket_file(std::string path) { socket_file_ = std::move(path); }
  /// That path, if its file is still there after an exit that we did not force.
  std::string socket_file() const;

  History history();
  /// Leaves nothing in the way of the next instance: no lock of a target that is still running, no port.
  void wind_down();
  /// Whether an Error may have come from a clash with another instance.
  bool failed_to_stand() const {
    return instance_ && (!ready_ || (instance_->ending() && !signalled_ && !hook_acts_));
  }

  Dependencies& site() { return *site_; }
  Environment& place() { return *place_; }
  Instance& instance() { return *instance_; }

  const DrillContext& brief;
  const Scenario& scenario;
  const DrillSpec& order;
  const PriorResults& known;
  const Platform& platform;
  Loop loop;
  Recorder recorder;
  /// Gets each line of the log, without escape codes.
  std::function<void(Time, const std::string&)> on_line;
  /// Makes the hook's GET, and says how it failed.
  std::function<std::string(const std::string& path, Instant deadline)> get;
  /// Called just before a kill at the end of the grace period.
  std::function<int()> count_connections = [] { return 0; };

 private:
  void send(Signal signal);
  bool has_exited();
  bool await_exit_until(Instant deadline);
  void kill();
  void stop_gently();
  void sweep_orphans();
  void read_line(const Log::Line& line);
  void keep_log();

  std::unique_ptr<Dependencies> site_;
  std::unique_ptr<Environment> place_;
  std::unique_ptr<Instance> instance_;
  std::vector<Socket> contested_;  ///< Its listeners that another instance would want too.
  std::vector<Pattern> expected_lines_;
  std::size_t matched_lines_ = 0;
  std::string socket_file_;
  bool hook_acts_ = false;  ///< A pre-stop command has begun, and may end the target.
  Duration hook_took_{};
  std::optional<Instant> signalled_;
  bool ready_ = false;
  bool exited_ = false;
};

}  // namespace stopdrill
