#pragma once

#include <CLI/App.hpp>
#include <string>
#include <vector>

#include "options.hpp"

namespace stopdrill::target {

/// A strategy, or a helper, as the command line offers it.
struct Command {
  std::string name;
  std::string summary;
  int (*run)(const Options&);
  std::vector<void (*)(CLI::App&, Options&)> options;
};

extern const std::vector<Command> commands;

}  // namespace stopdrill::target
