#pragma once

#include "target/instance.hpp"

namespace stopdrill {

/// What a kind of target can offer to the drills.
struct Offers {
  bool sockets = true;     ///< We can see which of them listen, and what each has read.
  bool processes = true;   ///< We can see its processes, and signal each.
  bool isolation = false;  ///< Each instance has files, variables and process ids of its own.
};

/// Something that can be started many times: the program under test, or a service. Any thread may use it.
class Target {
 public:
  /// Chooses the kind. Throws if it cannot be run here.
  static std::unique_ptr<Target> of(const Program& program);
  virtual ~Target() = default;

  /// The user's options, plus any defaults that the target supplies, such as an image's port.
  const Program& program() const { return program_; }
  virtual Offers offers() const { return {}; }
  virtual Signal stop_signal(const Platform& platform) const { return platform.signal; }
  /// The address at which an instance reaches this machine.
  virtual std::string host_address() const { return "127.0.0.1"; }

  virtual std::unique_ptr<Instance> start(const Instance::Setup& setup) const = 0;

 protected:
  explicit Target(Program program) : program_(std::move(program)) {}

  Program program_;
};

}  // namespace stopdrill
