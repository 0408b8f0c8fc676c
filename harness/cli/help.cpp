#include <fmt/format.h>

#include "cli/commands.hpp"
#include "report/layout.hpp"

namespace stopdrill {
namespace {

/// The label, then the text in a column that starts at `indent`.
std::string row(const std::string& label, std::string_view text, std::size_t indent) {
  const bool fits = label.size() + 2 <= indent;
  return (fits ? "" : label + "\n") + wrapped(padded(fits ? label : "", indent), text, indent);
}

std::string paragraph(std::string_view text) { return "\n" + wrapped("", text, 0); }

std::string examples_of(const Subcommand& subcommand) {
  std::string text = subcommand.examples.empty() ? "" : "\nExamples:\n";
  for (const auto& [purpose, command] : subcommand.examples)
    text += fmt::format("  # {}\n  stopdrill {}\n", purpose, command);
  return text;
}

}  // namespace

std::string general_help() {
  std::string text = fmt::format("{}.\n\nUsage: stopdrill SUBCOMMAND ...\n\n", tagline);
  for (const Subcommand& subcommand : subcommands())
    text += row(fmt::format("  {}", subcommand.name), subcommand.summary, 12);
  return text + examples_of(subcommands().front()) + paragraph(fmt::format("Exit codes: {}", exit_codes)) +
         paragraph("More: stopdrill SUBCOMMAND --help, stopdrill --version, man stopdrill");
}

std::string help_for(const Subcommand& subcommand) {
  std::string text = fmt::format("{}.\n\nUsage:\n", subcommand.summary);
  for (const std::string_view usage : subcommand.usage)
    text += row("", fmt::format("stopdrill {} {}", subcommand.name, usage), 2);
  text += examples_of(subcommand);
  for (const auto& [title, members] : grouped(subcommand.options)) {
    text += fmt::format("\n{}:\n", title);
    for (const Option& option : members) text += row("  " + synopsis(option), description(option), 26);
  }
  if (subcommand.operands == Subcommand::Operands::scenarios)
    text += paragraph(value_notes) + paragraph(about_files);
  if (subcommand.name == "run") text += paragraph(fmt::format("Exit codes: {}", exit_codes));
  return text;
}

}  // namespace stopdrill
