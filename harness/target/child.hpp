#pragma once

#include "target/instance.hpp"

namespace stopdrill {

/// A process and all its descendants. It starts with default signal dispositions, an empty mask, no input
/// and none of our descriptors, in our environment plus `env`.
class Child : public Instance {
 public:
  /// Uses the program's command, env, cwd and port. Throws if it cannot be started.
  Child(Loop& loop, const Guardian& guardian, const Program& program, Log::Reader reader = nullptr);
  ~Child() override;

  void signal(Signal signal, Reach reach) override;
  std::vector<int> pids() override;
  Sockets* sockets() override;
  std::vector<Socket> listeners() override;
  Address reach(const Address& listener) override;
  bool accepts(const Address& listener) override;
  void read_log() override;

 private:
  void read_note();
  void send(int pid, Signal signal);
  std::size_t read_output();

  std::string cwd_;
  int pid_ = 0;
  int keeper_ = 0;
  bool keeper_adopts_orphans_ = true;
  Fd line_;  ///< The socket to its keeper.
  Fd output_;
  std::optional<Watch> line_watch_;
  std::optional<Watch> output_watch_;
  std::unique_ptr<Sockets> sockets_;
};

/// The path of a program as a shell would find it from `cwd`, or empty. `stopdrill-target` is found beside
/// us.
std::string find_program(const std::string& name, const std::string& search_path,
                         const std::string& cwd = "");

/// Those of the listeners that the processes hold. Where descriptors are hidden, as for a program with
/// capabilities, it is those on `port`, which was free before the start.
std::vector<Socket> held_by(const std::vector<int>& pids, std::vector<Socket> listeners, int port);

/// Where to connect on this machine for a listener that may be a wildcard.
Address local_address(const Address& listener);

}  // namespace stopdrill
