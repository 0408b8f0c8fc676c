#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "cli/subcommands.hpp"
#include "generate.hpp"

namespace stopdrill {
namespace {

using Operands = Subcommand::Operands;

std::string spaced(const Words& words) { return fmt::format("{}", fmt::join(words, " ")); }

Words spellings(const Option& option) {
  Words names{fmt::format("--{}", option.name)};
  if (option.letter) names.push_back({'-', option.letter});
  return names;
}

// With no reply, bash falls back on file names.
std::string bash_value(const Option& option) {
  if (option.choices) return fmt::format("words='{}'", spaced(option.choices()));
  return option.argument == "DIR" ? "compopt -o dirnames; return" : "return";
}

std::string zsh_value(const Option& option) {
  if (option.choices && option.form == Option::Form::commas)
    return "_values -s , name " + spaced(option.choices());
  if (option.choices) return "(" + spaced(option.choices()) + ")";
  if (option.argument == "FILE") return "_files";
  return option.argument == "DIR" ? "_files -/" : " ";
}

std::string zsh_quoted(std::string_view text) {
  return "'" + boost::replace_all_copy(std::string(text), "'", "'\\''") + "'";
}

std::string zsh_spec(const Option& option, const std::string& spelling) {
  const std::string_view sentence = option.help.substr(0, option.help.find(". "));
  std::string spec = (option.repeats() ? "*" : "") + spelling;
  if (option.form != Option::Form::flag) spec += spelling.starts_with("--") ? "=" : "+";
  spec += fmt::format("[{}]", sentence);
  if (option.form != Option::Form::flag) spec += fmt::format(":{}:{}", option.name, zsh_value(option));
  return zsh_quoted(spec);
}

}  // namespace

std::string bash_completion() {
  Words names{"--help", "--version"};
  std::string by_subcommand;
  for (const Subcommand& subcommand : subcommands()) {
    names.emplace_back(subcommand.name);
    Words words{"--help"};
    for (const Option& option : subcommand.options) words.push_back(spellings(option).front());
    if (subcommand.operands == Operands::topic)
      by_subcommand +=
          fmt::format("        {}:*) words='{}' ;;\n", subcommand.name, spaced(words_of<FindingId>()));
    else
      by_subcommand += fmt::format("        {}:-*) words='{}' ;;\n", subcommand.name, spaced(words));
  }
  std::string by_option;
  for (const Option& option : options())
    if (option.on_command_line() && option.form != Option::Form::flag)
      by_option += fmt::format("    {}) {} ;;\n", fmt::join(spellings(option), " | "), bash_value(option));
  return fmt::format(R"sh(# shellcheck shell=bash
_stopdrill() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words='' listed='' i
  COMPREPLY=()
  for ((i = 1; i < COMP_CWORD; i++)); do
    [[ ${{COMP_WORDS[i]}} == -- ]] || continue
    ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$current")
    return
  done
  # Bash splits --via=nginx into three words.
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  [[ $current == = ]] && current=''
  [[ $current == *,* ]] && listed=${{current%,*}},
  case $previous in
{}    *)
      case ${{COMP_WORDS[1]}}:$current in
{}      esac
      ;;
  esac
  ((COMP_CWORD == 1)) && words='{}'
  mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$words" -- "${{current##*,}}")
}}
complete -o default -F _stopdrill stopdrill
)sh",
                     by_option, by_subcommand, spaced(names));
}

std::string zsh_completion() {
  Words names;
  std::string by_subcommand;
  for (const Subcommand& subcommand : subcommands()) {
    names.push_back(zsh_quoted(fmt::format("{}:{}", subcommand.name, subcommand.summary)));
    Words specs{"'--help[Show the options]'"};
    for (const Option& option : subcommand.options)
      for (const std::string& spelling : spellings(option)) specs.push_back(zsh_spec(option, spelling));
    if (subcommand.operands == Operands::topic)
      specs.push_back("':finding:(" + spaced(words_of<FindingId>()) + ")'");
    if (subcommand.operands == Operands::report) specs.emplace_back("':report:_files'");
    if (subcommand.operands == Operands::scenarios) specs.emplace_back("'*:scenario:_files'");
    by_subcommand +=
        fmt::format("  {})\n    _arguments {} ;;\n", subcommand.name, fmt::join(specs, " \\\n      "));
  }
  return fmt::format(R"sh(#compdef stopdrill
local dashes=${{words[(i)--]}}
if (( CURRENT == 2 )); then
  local -a subcommands=(
    {}
  )
  _describe subcommand subcommands
  return
elif (( dashes < CURRENT )); then
  shift $dashes words
  (( CURRENT -= dashes ))
  _normal
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)sh",
                     fmt::join(names, "\n    "), by_subcommand);
}

}  // namespace stopdrill
