#pragma once

#include "scenario/scenario.hpp"
#include "scenario/settings.hpp"

namespace stopdrill {

// The defaults that depend on other options.
std::string default_platform(const Program& target);
std::string default_method(const Request& request, Protocol protocol);

/// One checked scenario from its settings, its manifest and the defaults that depend on them. `origin` is
/// the start of its document, or the command line. Throws a bad-input Error.
Scenario assemble(const Settings& settings, const Position& origin);

}  // namespace stopdrill
