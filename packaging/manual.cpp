#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "cli/subcommands.hpp"
#include "generate.hpp"

namespace stopdrill {
namespace {

std::string usage_line(const Subcommand& subcommand, std::string_view usage) {
  return boost::trim_copy(fmt::format("stopdrill {} {}", subcommand.name, usage));
}

std::string cell(std::string_view text) { return boost::replace_all_copy(std::string(text), "|", "\\|"); }

std::string roff(std::string_view text) {
  std::string escaped(text);
  boost::replace_all(escaped, "\\", "\\e");
  boost::replace_all(escaped, "-", "\\-");
  boost::replace_all(escaped, "'", "\\(aq");
  return escaped;
}

}  // namespace

std::string options_page() {
  std::string page =
      "<!-- Generated from harness/scenario/options.cpp by the build target update-options-page. -->\n\n"
      "# Commands and options\n\n```\n";
  for (const Subcommand& subcommand : subcommands())
    for (const std::string_view usage : subcommand.usage) page += usage_line(subcommand, usage) + "\n";
  page += "```\n\n| command | what it does |\n|---|---|\n";
  for (const Subcommand& subcommand : subcommands())
    page += fmt::format("| `{}` | {} |\n", subcommand.name, subcommand.summary);
  page += fmt::format("\nExit codes: {}\n\n{}\n\n{} See [scenario files](scenarios.md).\n", exit_codes,
                      value_notes, about_files);
  for (const auto& [title, members] : grouped(options())) {
    page += fmt::format("\n## {}\n\n| option | meaning |\n|---|---|\n", title);
    for (const Option& option : members)
      page += fmt::format("| `{}` | {} |\n", cell(synopsis(option)), cell(description(option)));
  }
  return page;
}

std::string man_page() {
  std::string page = fmt::format(
      ".TH STOPDRILL 1 \"\" \"stopdrill {}\" \"User Commands\"\n.nh\n.ad l\n"
      ".SH NAME\nstopdrill \\- {}\n.SH SYNOPSIS\n.nf\n",
      STOPDRILL_VERSION, tagline);
  for (const Subcommand& subcommand : subcommands())
    for (const std::string_view usage : subcommand.usage) page += roff(usage_line(subcommand, usage)) + "\n";
  page +=
      ".fi\n.SH DESCRIPTION\nstopdrill starts a server or a worker, gets work in flight, stops it "
      "the way production will, and says what was lost, why, and how to fix it.\n";
  for (const Subcommand& subcommand : subcommands())
    page += fmt::format(".TP\n.B {}\n{}.\n", subcommand.name, roff(subcommand.summary));
  page += fmt::format(".SH OPTIONS\n{}\n.PP\n{}\n", roff(value_notes), roff(about_files));
  for (const auto& [title, members] : grouped(options())) {
    page += fmt::format(".SS {}\n", title);
    for (const Option& option : members)
      page += fmt::format(".TP\n.B {}\n{}\n", roff(synopsis(option)), roff(description(option)));
  }
  page += fmt::format(".SH EXIT STATUS\n{}\n.SH EXAMPLES\n", exit_codes);
  for (const Subcommand& subcommand : subcommands())
    for (const auto& [purpose, command] : subcommand.examples)
      page += fmt::format(".TP\n{}:\n.B stopdrill {}\n", roff(purpose), roff(command));
  return page +
         ".SH FILES\nUnder the installation prefix, share/stopdrill/scenarios holds example scenarios, and "
         "share/doc/stopdrill the manual.\n";
}

}  // namespace stopdrill
