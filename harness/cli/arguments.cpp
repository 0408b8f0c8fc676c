#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "scenario/limits.hpp"
#include "scenario/read.hpp"

namespace stopdrill {
namespace {

using Operands = Subcommand::Operands;

const CLI::Option* declare(CLI::App& app, const Option& option) {
  std::string names = fmt::format("--{}", option.name);
  if (option.letter) names += fmt::format(",-{}", option.letter);
  // Without extra arguments an option takes one word, and CLI11 does not split `[a,b]` in it.
  CLI::Option* declared = option.form == Option::Form::flag ? app.add_flag(names) : app.add_option(names);
  return declared->allow_extra_args(false)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// Rewrites two forms that CLI11 cannot parse: `-t 1` and `--data=`.
Words normalized(const Words& typed) {
  Words words;
  for (const std::string& word : typed) {
    const bool follows_t = !words.empty() && words.back() == "-t";
    const bool is_empty_option = word.starts_with("--") && word.ends_with('=');
    if ((follows_t && is_number(word)) || (word.starts_with("-t") && is_number(word.substr(2))))
      words.push_back(word + 's');  // As in docker, `-t 1` is a second.
    else if (is_empty_option && find_option(word.substr(2, word.size() - 3)))
      words.insert(words.end(), {word.substr(0, word.size() - 1), ""});  // Or it would take the next word.
    else
      words.push_back(word);
  }
  return words;
}

Error unknown_option(const Subcommand& subcommand, const std::string& word) {
  const bool is_long = word.starts_with("--");
  // Only the name is shown: its value may be a secret.
  const std::string name = word.substr(0, is_long ? word.find('=') : 2);
  Words known;
  for (const Option& option : subcommand.options) known.emplace_back(option.name);
  std::string hint = fmt::format(". See stopdrill {} --help", subcommand.name);
  if (subcommand.operands == Operands::scenarios) hint += "; a target's own options go after --";
  if (const std::string near = nearest(name.substr(2), known); !near.empty())
    hint = "; did you mean --" + near + "?";
  if (const Option* option = find_option(name.substr(2)))
    hint = option->on_command_line() ? fmt::format(" for stopdrill {}", subcommand.name)
                                     : ": it is a key of scenario files" + hint;
  return bad_input("unknown option " + quote(name) + hint);
}

void take(Arguments& arguments, const Option& option, const Words& texts) {
  const std::string name(option.name);
  const Value value = option.repeats() ? option_value(name, texts) : option_value(name, texts.back());
  // CLI11 uses the next word as the value, even if that is another option.
  for (const std::string& text : texts)
    if (text.starts_with("--") && find_option(text.substr(2))) throw value.error("needs a value");
  if (name == "data" && texts.size() > 1) throw value.error("was given twice: join the parts with &");
  // A value that a later one replaced is not recorded, since it may be a secret that no scenario has.
  for (std::string text : option.repeats() ? texts : Words{texts.back()}) {
    if (option.scope == Option::Scope::output) break;
    // Masking knows one way to quote a secret inside a command.
    if ((name == "command" || option.form == Option::Form::words) && text.find_first_of("'\"\\") != text.npos)
      text = join_words(command_of(option_value(name, text)));
    const bool is_flag = option.form == Option::Form::flag;
    arguments.words.push_back("--" + name + (is_flag && !flag_of(value) ? "=false" : ""));
    if (!is_flag) arguments.words.push_back(text);
  }
  if (name == "verbose")
    arguments.outputs.verbose = flag_of(value);
  else if (option.scope == Option::Scope::output)
    arguments.outputs.reports.push_back({name, text_of(value)});
  else if (name == "jobs")
    arguments.jobs = integer_of(value, 0, limits::jobs);
  else if (name == "command")
    arguments.commands = value.items;
  else
    arguments.settings.push_back(value);
}

void check_operands(const Subcommand& subcommand, const Arguments& arguments, bool has_command) {
  const Operands kind = subcommand.operands;
  const std::size_t count = arguments.operands.size();
  const bool fits =
      kind == Operands::scenarios || (kind == Operands::command && count == 0) ||
      (!has_command && (kind == Operands::topic ? count <= 1 : count == (kind == Operands::report)));
  if (!fits)
    throw bad_input(fmt::format("usage: stopdrill {} {}", subcommand.name, subcommand.usage.front()));
}

}  // namespace

Arguments parse_arguments(const Subcommand& subcommand, const Words& words) {
  const auto dashes = std::ranges::find(words, "--");
  const Words own = normalized({words.begin(), dashes});
  const Words command(dashes == words.end() ? dashes : dashes + 1, words.end());

  CLI::App app;
  app.allow_extras();
  std::vector<const CLI::Option*> declared;
  declared.reserve(subcommand.options.size());
  for (const Option& option : subcommand.options) declared.push_back(declare(app, option));
  try {
    app.parse(Words(own.rbegin(), own.rend()));
  } catch (const CLI::CallForHelp&) {
    return {.help = true};
  } catch (const CLI::ArgumentMismatch&) {
    throw bad_input(own.back() + ": needs a value");
  } catch (const CLI::ParseError& error) {
    throw bad_input(error.what());
  }

  Arguments arguments{.operands = app.remaining()};
  for (std::size_t i = 0; i < declared.size(); ++i)
    if (declared[i]->count() > 0) take(arguments, subcommand.options[i], declared[i]->results());
  for (const std::string& operand : arguments.operands)
    if (operand.starts_with('-') && operand != "-") throw unknown_option(subcommand, operand);
  check_operands(subcommand, arguments, !command.empty());
  if (!command.empty()) arguments.settings.push_back(option_value("command", command));
  arguments.words.insert(arguments.words.end(), dashes, words.end());
  return arguments;
}

}  // namespace stopdrill
