#pragma once

#include <memory>
#include <optional>

#include "history/history.hpp"
#include "os/port.hpp"
#include "os/sockets.hpp"
#include "scenario/scenario.hpp"
#include "target/guardian.hpp"
#include "target/log.hpp"

namespace stopdrill {

class Environment;

/// One start of a program, as a process tree or a container. Destroying it ends all of it.
class Instance {
 public:
  struct Setup {
    Loop& loop;
    const Guardian& guardian;
    const Program& program;  ///< With its placeholders filled.
    Log::Reader reader = nullptr;
  };
  struct Ending {
    Instant at;
    Exit exit;
  };

  virtual ~Instance() = default;

  virtual void signal(Signal signal, Reach reach) = 0;
  /// How the main process ended.
  const std::optional<Ending>& ending() const { return ending_; }
  /// When the last process ended.
  const std::optional<Instant>& gone() const { return gone_; }

  /// Its living processes in our PID namespace, the main one first; none if we cannot see them.
  virtual std::vector<int> pids() = 0;
  /// Whether none of them is running, or waiting for a processor or the disk.
  bool is_idle();

  /// Null if we cannot see its sockets.
  virtual Sockets* sockets() = 0;
  /// The sockets that include its ends of our connections to `server`.
  virtual Sockets* sockets_at(const Address& /*server*/) { return sockets(); }
  /// The listeners that are its own; none if we cannot see its sockets.
  virtual std::vector<Socket> listeners();
  /// Where we connect to reach one of them. Throws if that cannot be done.
  virtual Address reach(const Address& listener) = 0;
  /// For when we cannot see its sockets: whether a connection to that listener is accepted.
  virtual bool accepts(const Address& listener) { return accepts_connections(reach(listener)); }
  /// Whether its ports and paths are the machine's, which another instance might want too.
  virtual bool shares_network() const { return true; }

  /// Runs a pre-stop command where its platform would, and says how that failed, if it did.
  virtual std::string run_hook(const std::vector<std::string>& command, Environment& environment,
                               Instant deadline);

  /// The port that it was told to listen on.
  int port() const { return port_; }

  Log& log() { return log_; }
  /// Reads what it has written so far, without waiting for the loop.
  virtual void read_log() {}

 protected:
  explicit Instance(const Setup& setup) : port_(setup.program.port.value_or(0)), log_(setup.reader) {}

  std::optional<Ending> ending_;
  std::optional<Instant> gone_;
  const int port_;
  Log log_;
};

/// Starts the program's command, or throws. The instance is that process and all its descendants. It gets
/// default signal dispositions, an empty mask, no input, no descriptor of ours, and our variables plus `env`.
std::unique_ptr<Instance> start_child(const Instance::Setup& setup);
/// Creates and starts a container of the program's image, or throws.
std::unique_ptr<Instance> start_container(const Instance::Setup& setup);

/// The path of a program as a shell would find it from `cwd`, or empty. `stopdrill-target` is found in the
/// folder of our own program.
std::string find_program(const std::string& name, const std::string& search_path,
                         const std::string& cwd = "");

/// Its processes, with what each would do with a signal.
std::vector<Process> list_processes(Instance& instance, Signal signal);

}  // namespace stopdrill
