#pragma once

#include "scenario/scenario.hpp"
#include "scenario/settings.hpp"

namespace stopdrill {

// The defaults that depend on other options.
std::string default_platform(const Program& target);
std::string default_method(const Request& request, Protocol protocol);

/// Sets the options that the user did not give from the `manifest` setting. manifest/ has this function, and
/// depends on this layer, so the caller passes it in.
using ManifestReader = void (*)(Scenario&, const Settings&);

/// Makes one checked scenario from its settings, its manifest and the defaults. `origin` is
/// the start of its YAML document, or the command line. Throws a bad-input Error.
Scenario assemble(const Settings& settings, const Position& origin, ManifestReader read_manifest);

}  // namespace stopdrill
