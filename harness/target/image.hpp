#pragma once

#include "target/target.hpp"

namespace stopdrill {

/// An image of the Docker engine. Each instance is a container.
class ImageTarget : public Target {
 public:
  /// Throws if the engine does not have it.
  explicit ImageTarget(const Program& program);

  Offers offers() const override;
  Signal stop_signal(const Platform& platform) const override {
    return platform.image_signal ? stop_signal_ : platform.signal;
  }
  std::string host_address() const override;
  std::unique_ptr<Instance> start(Loop& loop, const Guardian& guardian, const Program& resolved,
                                  Log::Reader reader) const override;

 private:
  Signal stop_signal_ = Signal::term;
};

}  // namespace stopdrill
