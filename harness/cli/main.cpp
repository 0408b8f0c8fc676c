#include <unistd.h>

#include <csignal>
#include <iostream>

#include "cli/commands.hpp"
#include "report/masking/secrets.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

const Subcommand& subcommand_named(const std::string& name) {
  if (name.starts_with('-') || name.find('/') != std::string::npos)
    throw bad_input("the subcommand comes first, as in: stopdrill run [options] -- COMMAND");
  Words known;
  for (const Subcommand& subcommand : subcommands()) known.emplace_back(subcommand.name);
  return subcommands()[choose(name, known, "subcommand")];
}

int print(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw cannot_run("cannot write to standard output");
  return 0;
}

int dispatch(const Words& words) {
  if (words.empty()) {
    std::cerr << general_help();
    return static_cast<int>(Error::Kind::bad_input);
  }
  const std::string& first = words.front();
  if (first == "--version" || first == "-V") return print("stopdrill " STOPDRILL_VERSION "\n");
  if (first == "--help" || first == "-h" || first == "help")
    return print(words.size() > 1 ? help_for(subcommand_named(words[1])) : general_help());

  const Subcommand& subcommand = subcommand_named(first);
  const Arguments arguments = parse_arguments(subcommand, {words.begin() + 1, words.end()});
  const std::string operand = arguments.operands.empty() ? "" : arguments.operands.front();
  if (arguments.help) return print(help_for(subcommand));
  if (subcommand.name == "run") return run(arguments);
  if (subcommand.name == "compare") return compare(arguments);
  if (subcommand.name == "demo") return demo();
  if (subcommand.name == "explain") return explain(operand);
  if (subcommand.name == "init") return init(arguments);
  if (subcommand.name == "schema") return print(scenario_schema());
  return report(operand, arguments.outputs);
}

int complain(const Error& error, const Words& words) {
  // There may be no scenario yet, so the secrets are looked for in our own command line.
  const Scenario typed{.target = {.command = words}};
  const Secrets secrets({&typed, 1}, environ);
  std::cerr << "stopdrill: " << printable(secrets.mask(error.what())) << '\n';
  for (const std::string& line : error.log) std::cerr << "  | " << printable(secrets.mask(line)) << '\n';
  return static_cast<int>(error.kind);
}

}  // namespace
}  // namespace stopdrill

int main(int argc, char** argv) {
  // A closed pipe must not end the harness before it has cleaned up.
  std::signal(SIGPIPE, SIG_IGN);
  const stopdrill::Words words(argv + std::min(argc, 1), argv + argc);
  try {
    return stopdrill::dispatch(words);
  } catch (const stopdrill::Error& error) {
    return stopdrill::complain(error, words);
  } catch (const std::exception& error) {
    return stopdrill::complain(stopdrill::cannot_run(error.what()), words);
  }
}
