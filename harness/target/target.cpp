#include "target/target.hpp"

namespace stopdrill {
namespace {

/// A command on this machine.
class CommandTarget : public Target {
 public:
  explicit CommandTarget(const Program& program) : Target(program) {}

  std::unique_ptr<Instance> start(const Instance::Setup& setup) const override { return start_child(setup); }
};

}  // namespace

std::unique_ptr<Target> Target::of(const Program& program) {
  if (program.image.empty()) return std::make_unique<CommandTarget>(program);
  return of_image(program);
}

}  // namespace stopdrill
