#pragma once

#include <memory>
#include <optional>

#include "history/history.hpp"
#include "os/sockets.hpp"
#include "scenario/scenario.hpp"
#include "target/guardian.hpp"
#include "target/log.hpp"

namespace stopdrill {

class Environment;

/// One start of a program, as a process tree or a container. Destroying it ends all of it.
class Instance {
 public:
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

  /// Its living processes by our numbering, the main one first; none if they are out of sight.
  virtual std::vector<int> pids() = 0;
  /// Whether none of them is running, or waiting for a processor or the disk.
  bool is_idle();

  /// Null if its network is out of sight.
  virtual Sockets* sockets() = 0;
  /// Those among which its ends of our connections to `server` are.
  virtual Sockets* sockets_at(const Address& /*server*/) { return sockets(); }
  /// The listeners that are its own; none if its network is out of sight.
  virtual std::vector<Socket> listeners() = 0;
  /// Where we connect to reach one of them. Throws if that cannot be done.
  virtual Address reach(const Address& listener) = 0;
  /// For a network that is out of sight: whether a connection to that listener is accepted.
  virtual bool accepts(const Address& listener) = 0;
  /// Whether its ports and paths are the machine's, which another instance might want too.
  virtual bool shares_network() const { return true; }

  /// Runs a pre-stop command where its platform would, and says how that failed, if it did.
  virtual std::string run_hook(const std::vector<std::string>& command, Environment& environment, Instant deadline);

  /// The port that it was told to listen on.
  int port() const { return port_; }

  Log& log() { return log_; }
  /// Takes in what it has written so far, without waiting for the loop.
  virtual void read_log() {}

 protected:
  Instance(const Program& program, Log::Reader reader) : port_(program.port.value_or(0)), log_(std::move(reader)) {}

  std::optional<Ending> ending_;
  std::optional<Instant> gone_;
  const int port_;
  Log log_;
};

/// Its processes, with what each would do with a signal.
std::vector<Process> list_processes(Instance& instance, Signal signal);

}  // namespace stopdrill
