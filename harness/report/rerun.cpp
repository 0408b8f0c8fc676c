#include "report/rerun.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

#include "report/layout.hpp"

namespace stopdrill {
namespace {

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

std::string rerun_command(const Run& run, const Result* result) {
  const auto is_pipe = [](const std::string& word) {
    return word == "/dev/stdin" || word.starts_with("/dev/fd/");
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
