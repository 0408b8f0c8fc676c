#include "report/rerun.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <map>

#include "report/layout.hpp"
#include "report/masking/secrets.hpp"
#include "scenario/options.hpp"
#include "scenario/read.hpp"

namespace stopdrill {
namespace {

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
    return {command.empty() ? spell(value.sleep) : join_words(command)};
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

std::string as_typed(const Run& run, const Result* result, Shell& shell) {
  std::vector<std::string> words = result ? std::vector{result->scenario.file} : run.files;
  for (std::string& file : words) replace_folder(file, run);
  words.insert(words.end(), run.arguments.begin(), run.arguments.end());
  std::string text = fmt::format("  stopdrill {} --verbose", run.comparison && !result ? "compare" : "run");
  for (std::size_t at = 0; at < words.size(); ++at) {
    std::string piece = " " + shell.word(words[at]);
    // An option stays on one line with its value.
    if (words[at].starts_with("--") && at + 1 < words.size() && !words[at + 1].starts_with("--"))
      piece += " " + shell.word(words[++at]);
    const bool fits = width_of(text.substr(text.rfind('\n') + 1) + piece + " \\") <= page_width;
    text += fits ? piece : " \\\n   " + piece;
  }
  return text + "\n";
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
      given = hides_several_words(given) ? Words() : Words{join_words(given)};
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

std::string rerun_command(const Run& run, const Result* result) {
  if (!result && run.scenarios.size() < 2) return "";
  const auto is_pipe = [](const std::string& word) {
    return word == "/dev/stdin" || word.starts_with("/dev/fd/") || word.starts_with("/proc/self/fd/");
  };
  const bool repeatable = !run.folder.empty() && std::ranges::none_of(run.files, is_pipe) &&
                          std::ranges::none_of(run.arguments, is_pipe);
  const Result* part = run.scenarios.size() == 1 ? nullptr : result;
  Shell shell{.only_utf8 = true};
  std::string text;
  if (repeatable && (!part || !part->scenario.file.empty()))
    text = as_typed(run, part, shell);
  else if (result)
    text = "  " + stopdrill_command(with_relative_paths(result->scenario, run, run.folder), shell);
  if (shell.secrets.empty()) return text;
  return fmt::format("  # First set what this report masks: {}\n{}", fmt::join(shell.secrets, ", "), text);
}

void replace_folder(std::string& text, const Run& run, const std::string& replacement) {
  if (run.folder.size() < 2) return;
  for (std::size_t at = 0; (at = text.find(run.folder, at)) != text.npos; ++at) {
    // strchr also finds the NUL that ends the text.
    if ((at > 0 && !std::strchr(" =:'\"", text[at - 1])) ||
        !std::strchr(" /:'\"", text[at + run.folder.size()]))
      continue;
    text.replace(at, run.folder.size(), replacement);
    at += replacement.size() - 1;
  }
}

Scenario with_relative_paths(Scenario scenario, const Run& run, const std::string& here) {
  Program& target = scenario.target;
  for (std::string* path : {&scenario.file, &scenario.manifest.file, &target.cwd, &scenario.cacert,
                            &scenario.cert, &scenario.key})
    replace_folder(*path, run);
  for (std::string& volume : target.volumes) {
    std::string source = volume.substr(0, volume.find(':'));
    replace_folder(source, run);
    volume.replace(0, volume.find(':'), source);
  }
  for (Request& request : scenario.requests) replace_folder(request.data_file, run, here);
  for (std::string* hook : {&target.before, &scenario.after, &scenario.enqueue})
    replace_folder(*hook, run, here);
  // A container's other paths are inside it.
  if (!target.image.empty()) return scenario;
  replace_folder(scenario.unix_socket, run, here);
  for (std::string& word : target.command) replace_folder(word, run, here);
  for (Variable& variable : target.env) replace_folder(variable.value, run, here);
  return scenario;
}

}  // namespace stopdrill
