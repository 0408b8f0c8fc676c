#pragma once

#include <optional>
#include <string>

#include "scenario/scenario.hpp"

namespace stopdrill {

/// What an image says about how it is run.
struct Image {
  std::optional<Signal> stop_signal;
  std::optional<int> port;  ///< Its PORT variable, or the only port that it exposes.

  /// Throws if the engine does not have it.
  static Image inspect(const std::string& name);
};

/// The body of the engine's create call. `publish_on`, unless empty, is the host address for the port.
std::string container_spec(const Program& program, const std::string& publish_on);

/// The address at which a container on this network reaches this machine.
std::string gateway_of(const std::string& network);

}  // namespace stopdrill
