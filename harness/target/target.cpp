#include "target/target.hpp"

#include "target/child.hpp"
#include "target/image.hpp"

namespace stopdrill {
namespace {

/// A command on this machine.
class CommandTarget : public Target {
 public:
  explicit CommandTarget(const Program& program) : Target(program) {}

  std::unique_ptr<Instance> start(Loop& loop, const Guardian& guardian, const Program& resolved,
                                  Log::Reader reader) const override {
    return std::make_unique<Child>(loop, guardian, resolved, std::move(reader));
  }
};

}  // namespace

std::unique_ptr<Target> Target::of(const Program& program) {
  if (program.image.empty()) return std::make_unique<CommandTarget>(program);
  return std::make_unique<ImageTarget>(program);
}

}  // namespace stopdrill
