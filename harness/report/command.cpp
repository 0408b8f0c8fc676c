#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "report/masking/secrets.hpp"
#include "report/rerun.hpp"
#include "scenario/options.hpp"

namespace stopdrill {
namespace {

/// Several words as one text, quoted so that an option splits it into the same words.
std::string joined(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words)
    line += (line.empty() ? "'" : " '") + boost::replace_all_copy(word, "'", "'\\''") + "'";
  return line;
}

bool hides_several_words(const std::vector<std::string>& words) {
  return std::ranges::any_of(words, [](const std::string& word) {
    return word.find(several_words, word.find(mask_opening)) != word.npos;
  });
}

/// Whether the scenario has a part that the command line cannot give.
bool needs_file(const Scenario& scenario) {
  const auto is_hidden = [&](std::string_view option, const std::vector<std::string>& words) {
    return !scenario.file.empty() && !scenario.manifest.sets(option) && hides_several_words(words);
  };
  return !scenario.services.empty() || !scenario.schedule.empty() ||
         is_hidden("command", scenario.target.command) || is_hidden("entrypoint", scenario.target.entrypoint);
}

/// What the user would type to give an option this value: one text for each use of the option.
template <class T>
Words texts_of(const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return {value};
  } else if constexpr (std::is_integral_v<T>) {
    return {std::to_string(value)};
  } else if constexpr (std::is_enum_v<T>) {
    return {name_of(value)};
  } else if constexpr (std::is_same_v<T, Duration>) {
    return {spell(value)};
  } else if constexpr (std::is_same_v<T, Variable> || std::is_same_v<T, Dependency>) {
    const auto& [name, text] = value;
    return {name + "=" + text};
  } else if constexpr (std::is_same_v<T, PreStop>) {
    const Words& command = value.command;
    if (command.size() == 3 && command[0] == "/bin/sh" && command[1] == "-c") return {command[2]};
    return {command.empty() ? spell(value.sleep) : joined(command)};
  } else if constexpr (Optional<T>) {
    return value ? texts_of(*value) : Words();
  } else if constexpr (List<T>) {
    Words texts;
    for (const auto& item : value) std::ranges::move(texts_of(item), std::back_inserter(texts));
    return texts;
  } else {
    return {};  // Only a scenario file can give it.
  }
}

/// The texts of every option, by its name.
std::map<std::string_view, Words> option_texts(const Scenario& scenario) {
  std::map<std::string_view, Words> texts;
  const auto add = [&](const Option& row, auto, const auto& field) { texts[row.name] = texts_of(field); };
  for_each_option(scenario, add);
  for_each_option(scenario.target, add);
  for_each_option(scenario.request(), add);

  if (scenario.all_drills) texts["drill"].emplace_back("all");
  if (!scenario.request().data_file.empty()) texts["data"] = {"@" + scenario.request().data_file};
  const Manifest& manifest = scenario.manifest;
  // A pipe cannot be read again, so the script asks for a file as it does for a secret.
  const bool piped = manifest.file.starts_with("/dev/") || manifest.file.starts_with("/proc/");
  texts["manifest"] = {piped ? fmt::format("{}MANIFEST]", mask_opening) : manifest.file};
  texts["container"] = {manifest.container};
  std::erase_if(texts["env"], [&](const std::string& variable) {
    return std::ranges::count(manifest.variables, variable.substr(0, variable.find('='))) > 0;
  });
  return texts;
}

}  // namespace

bool needs_its_files(const Scenario& scenario) {
  return needs_file(scenario) || !scenario.manifest.variables.empty() || !scenario.ready_headers.empty();
}

std::string stopdrill_command(const Scenario& scenario, Shell& shell) {
  auto texts = option_texts(scenario), defaults = option_texts({});
  defaults["name"] = {scenario.name};  // It changes nothing in a run.
  defaults["request"] = {scenario.default_method(scenario.request())};
  defaults["platform"] = {scenario.default_platform()};
  // A manifest has defaults of its own for these two.
  if (!scenario.manifest.file.empty()) defaults["platform"] = defaults["protocol"] = {};

  std::string command = "stopdrill run";
  const auto add_line = [&](const std::string& line) { command += " \\\n  " + line; };
  for (const Option& option : options()) {
    Words& given = texts[option.name];
    if (!option.on_command_line() || given == defaults[option.name] || scenario.manifest.sets(option.name))
      continue;
    if (option.form == Option::Form::words)
      given = hides_several_words(given) ? Words() : Words{joined(given)};
    for (const std::string& text : given)
      add_line(
          option.form == Option::Form::flag
              ? fmt::format("--{}", option.name)
              : fmt::format("--{}{}{}", option.name, text.starts_with('-') ? '=' : ' ', shell.word(text)));
  }
  if (needs_file(scenario))
    add_line(shell.word(scenario.file));
  else if (!scenario.target.command.empty() && !scenario.manifest.sets("command"))
    add_line("--" + shell.words(scenario.target.command));
  return command + "\n";
}

}  // namespace stopdrill
