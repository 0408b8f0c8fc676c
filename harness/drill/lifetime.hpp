#pragma once

#include "drill/dependencies.hpp"
#include "hold/hold.hpp"
#include "text/pattern.hpp"

namespace stopdrill {

/// One instance of the target, from the start of its services to its end, with the loop and the history of
/// its drill.
class Lifetime {
 public:
  /// Gets each line of the log, without escape codes.
  using LineReader = std::function<void(Time, const std::string&)>;

  explicit Lifetime(const DrillContext& context);
  /// Starts the services and the relays. This comes first.
  void start_dependencies() { dependencies_ = std::make_unique<Dependencies>(loop, recorder, context); }
  /// Runs --before.
  void prepare();
  /// `reader` is called until the history is taken, for a replacement too.
  void start(bool serves, LineReader reader = nullptr);
  /// Reports that the instance is up, and records its processes.
  void announce_ready(bool ignores_port = false);
  void record_processes() { recorder.history.tree = list_processes(*instance_, spec.signal); }
  std::unique_ptr<Client> open_client(Route route);

  /// Runs the loop until `done`, or for `span`. Throws if the target or a service ends meanwhile.
  bool await(const std::string& what, Duration span, const std::function<bool()>& done, Duration tick = 20ms);
  void pause(const std::string& what, Duration span) {
    await(what, span, [] { return false; });
  }
  void check_alive(Instance& instance);
  /// Records a failure as the reason why the drill ends here. True if there is none.
  bool succeeded(const Failure& failure) {
    if (failure) recorder.history.setup_failure = *failure;
    return !failure;
  }

  /// As `Supervisor::await_exit`. Throws if a service has ended too.
  void await_exit(const Supervisor::ExitOptions& options = {});
  /// Runs --after.
  void check_cleanup();
  /// Starts another instance in the same environment, after an exit.
  void replace();
  std::unique_ptr<Supervisor> supervise(Instance& instance);

  /// The path of a Unix socket that the target has bound, and that another instance would want too.
  const std::string& socket_file() const { return socket_file_; }
  void set_socket_file(std::string path) { socket_file_ = std::move(path); }
  std::vector<std::string> log_tail() const {
    return instance_ ? instance_->log().tail() : std::vector<std::string>();
  }

  History take_history();
  /// Leaves nothing in the way of the next instance: no lock of a target that is still running, no port.
  void clean_up();
  /// Whether it never became ready, or ended before the stop. Another instance may be the cause.
  bool failed_early() const;

  Dependencies& dependencies() { return *dependencies_; }
  Environment& environment() { return *environment_; }
  Instance& instance() { return *instance_; }
  Supervisor& supervisor() { return *supervisor_; }

  const DrillContext& context;
  const Scenario& scenario;
  const DrillSpec& spec;
  const PriorResults& prior;
  Loop loop;
  Recorder recorder;

 private:
  bool is_stopping() const { return supervisor_ && supervisor_->phase() == Supervisor::Phase::stopping; }
  void start_instance(bool serves);
  void read_line(const Log::Line& line);
  void record_log();

  std::vector<Pattern> expected_lines_;
  std::size_t matched_lines_ = 0;
  LineReader line_reader_;
  std::unique_ptr<Dependencies> dependencies_;
  std::unique_ptr<Environment> environment_;
  std::unique_ptr<Instance> instance_;
  std::unique_ptr<Supervisor> supervisor_;
  std::vector<Socket> exclusive_listeners_;
  std::string socket_file_;
  bool ready_ = false;
  bool replaced_ = false;
};

}  // namespace stopdrill
