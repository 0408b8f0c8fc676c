#pragma once

#include <map>

#include "target/target.hpp"

namespace stopdrill {

/// Placeholders by name, such as `redis.port`.
using Names = std::map<std::string, std::string, std::less<>>;

/// Adds `{name}`, `{name.host}` and `{name.port}`.
void name_address(Names& names, const std::string& name, const Address& address);

/// How a shell command ended.
struct HookResult {
  std::string failure;  ///< `exited 1`; empty if it succeeded.
  std::vector<std::string> output;

  std::string failure_with_output() const {
    return failure.empty() || output.empty() ? failure : failure + ": " + output.back();
  }
};

/// What one program runs with: its ports, its private folder, and the placeholders that follow from them.
/// It must outlive the instances that it starts.
class Environment {
 public:
  /// `outside` are the names for commands on this machine, and `inside` those for the program itself.
  Environment(Loop& loop, const Guardian& guardian, const Target& target, Names outside, Names inside);

  /// Fills the placeholders in text for the program.
  std::string fill(const std::string& text) { return fill(text, inside_); }
  /// The same for a hook that runs inside the program's container. A shell gets each value as data.
  std::vector<std::string> fill_hook(const std::vector<std::string>& command) {
    return fill_hook(command, inside_);
  }
  /// Runs the program's `before` command. Throws if it fails.
  void run_before(Duration limit);
  /// With `serves`, the program gets its port as PORT, and a fixed port that is taken is an Error.
  std::unique_ptr<Instance> start(bool serves, Log::Reader reader = nullptr);

  /// Runs a command on this machine, in the program's folder and environment. What it leaves running
  /// lives as long as this environment.
  HookResult run(const std::vector<std::string>& command, Instant deadline);
  HookResult run_shell(const std::string& text, Duration limit) {
    return run({"/bin/sh", "-c", text}, Clock::now() + limit);
  }
  /// Gives those commands the target's address, as `{host}`, unless a service or a dependency has that name.
  void set_host(const std::string& host) {
    if (!outside_.contains("host.port")) outside_["host"] = host;
  }

  /// Whether no other instance could want this listener.
  bool owns(const Address& listener) const;

 private:
  std::optional<std::string> value_of(std::string_view name, const Names& names);
  std::string fill(const std::string& text, const Names& names);
  std::vector<std::string> fill_hook(const std::vector<std::string>& command, const Names& names);
  Program resolve(Program program, const Names& names);
  int port(std::string_view name);
  std::string tmp();

  Loop& loop_;
  const Guardian& guardian_;
  const Target& target_;
  const Program& program_;
  Names outside_;
  Names inside_;
  TempFolder folder_;
  std::map<std::string, Port, std::less<>> ports_;
  std::vector<std::unique_ptr<Instance>> hooks_;
};

}  // namespace stopdrill
