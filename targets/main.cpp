#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <vector>

#include "parts/routes.hpp"
#include "strategies/strategies.hpp"

namespace stopdrill::target {
namespace {

void add_duration(CLI::App& app, const std::string& name, Duration& value, const std::string& help) {
  const auto read = [name, &value](const std::string& text) {
    const auto duration = parse_duration(text);
    if (!duration) throw CLI::ValidationError(name, "'" + text + "' is not a duration, such as 300ms or 5s");
    value = *duration;
  };
  app.add_option_function<std::string>(name, read, help)->type_name("DURATION")->default_str(spell(value));
}

void server_options(CLI::App& app, Options& options) {
  app.add_option("--port", options.port, "0 takes a free one")->envname("PORT")->check(CLI::Range(0, 65535));
  app.add_option("--host", options.host, "The address to listen on")->envname("HOST");
  app.add_option("--unix-socket", options.unix_socket, "Listen on this path instead");
  app.add_option_function<int>(
      "--listen-fd", [&](int fd) { options.listen_fd = fd; }, "Use this inherited listening socket instead");
}

void timeout_option(CLI::App& app, Options& options) {
  add_duration(app, "--timeout", options.timeout, "How long the drain may take");
}

void delay_option(CLI::App& app, Options& options) {
  add_duration(app, "--delay", options.delay, "How long to go on serving after the signal");
}

void workers_option(CLI::App& app, Options& options) {
  app.add_option("--workers", options.workers, "How many processes serve")->check(CLI::Range(1, 256));
}

struct Command {
  std::string name;
  std::string summary;
  int (*run)(const Options&);
  std::vector<void (*)(CLI::App&, Options&)> options;
};

// clang-format off
const std::vector<Command> commands{
    {"abrupt",    "Has no handler",                                  abrupt,    {server_options}},
    {"panic",     "Takes the closed listener for fatal; exits 2",    panic,     {server_options}},
    {"unawaited", "Starts to drain, but exits at once",              unawaited, {server_options}},
    {"cancel",    "Cancels its handlers, which answer 500",          cancel,    {server_options}},
    {"deaf",      "Ignores the signal",                              deaf,      {server_options}},
    {"sleepy",    "Serves for --delay, then exits",                  sleepy,    {server_options, delay_option}},
    {"drain",     "Closes the listener, finishes its requests",      drain,     {server_options}},
    {"deadline",  "Drains for at most --timeout, else exits 1",      deadline,  {server_options, timeout_option}},
    {"lame-duck", "Fails /healthz, serves for --delay, drains",      lame_duck, {server_options, delay_option}},
    {"prefork",   "Passes the signal on, waits for its workers",     prefork,   {server_options, workers_option}},
    {"handoff",   "On HUP, gives its socket to a new process",       handoff,   {server_options}},
};
// clang-format on

int usage_error(const std::string& message) {
  fmt::print(stderr, "stopdrill-target: {}\nSee stopdrill-target --help.\n", message);
  return 2;
}

int run(int argc, char** argv) {
  CLI::App app("Servers and workers that stop on INT, TERM or HUP, rightly and wrongly.", "stopdrill-target");
  app.footer(std::string(routes_help) + "\n");
  app.option_defaults()->always_capture_default();
  app.require_subcommand(0, 1);
  Options options;
  for (const Command& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
    for (const auto add : command.options) add(subcommand, options);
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
    if (app.got_subcommand(command.name)) return command.run(options);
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
