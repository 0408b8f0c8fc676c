#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <map>

#include "commands.hpp"
#include "parts/routes.hpp"

namespace stopdrill::target {
namespace {

int usage_error(const std::string& message) {
  fmt::print(stderr, "stopdrill-target: {}\nSee stopdrill-target --help.\n", message);
  return 2;
}

int run(int argc, char** argv) {
  CLI::App app("Servers and workers that stop on INT, TERM or HUP, rightly and wrongly.", "stopdrill-target");
  app.footer(std::string(routes_help) + "\n");
  app.option_defaults()->always_capture_default();
  app.require_subcommand(0, 1);
  // CLI11 reads the environment for every subcommand, so each needs options of its own.
  std::map<std::string, Options> options;
  for (const Command& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
    for (const auto add : command.options) add(subcommand, options[command.name]);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    if (!app.get_subcommands().empty()) return usage_error(error.what());
  }
  std::string names;
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return command.run(options[command.name]);
    names += ' ' + command.name;
  }
  return usage_error("the first argument must be one of:" + names);
}

}  // namespace
}  // namespace stopdrill::target

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);  // A drain must outlive the reader of its log.
  try {
    return stopdrill::target::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "stopdrill-target: {}\n", error.what());
    return 1;
  }
}
