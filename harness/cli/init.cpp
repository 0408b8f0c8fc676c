#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <set>

#include "cli/commands.hpp"
#include "input/load.hpp"
#include "report/masking/secrets.hpp"
#include "scenario/read.hpp"

namespace stopdrill {
namespace {

constexpr const char* file_name = "stopdrill.yaml";

struct Hint {
  std::string_view key;
  std::string_view example;
  std::string_view comment;
};

constexpr Hint hints[] = {
    {"path", "/report", "a slow route is the best test"},
    {"ready", "/healthz", "wait until this path returns 2xx"},
    {"via", "nginx", "see the 502s that a proxy would give"},
    {"platform", "kubernetes", "stop it as production does"},
    {"grace", "10s", "the time until SIGKILL"},
};

/// Writes `${NAME}` in place of each mask, and adds NAME to `variables`.
std::string with_variables(std::string text, std::set<std::string>& variables) {
  boost::replace_all(text, "${", "$${");
  for (auto at = text.find(mask_opening); at != text.npos; at = text.find(mask_opening, at + 1)) {
    const std::size_t name = at + mask_opening.size(), end = text.find(']', name);
    if (end == text.npos) break;
    const std::string& variable =
        *variables.insert(text.substr(name, text.find_first_of(" ]", name) - name)).first;
    text.replace(at, end + 1 - at, "${" + variable + "}");
  }
  return text;
}

/// The secrets in the scenario, and in each option as it was typed, since that is what the file will have.
Secrets secrets_of(const Scenario& scenario, const std::vector<Value>& settings) {
  std::vector<Scenario> sources{scenario};
  for (const Value& setting : settings)
    for (const Value& item : each(setting)) sources.push_back({.target = {.command = {item.text}}});
  return {sources, environ};
}

std::string line_for(const Value& setting, const Secrets& secrets, std::set<std::string>& variables) {
  const Option& option = *find_option(setting.key);
  if (option.form == Option::Form::flag) return fmt::format("{}: {}\n", setting.key, flag_of(setting));
  const bool commas = option.form == Option::Form::commas, is_command = setting.key == "command";
  Words items;
  for (const Value& item : commas ? each_word(setting) : each(setting))
    items.push_back(is_command ? item.text : secrets.mask(item.text));
  if (is_command) items = secrets.mask_command(items);
  for (std::string& item : items) item = yaml_scalar(with_variables(item, variables));
  if (!setting.is_list()) return fmt::format("{}: {}\n", setting.key, items.front());
  if (commas || is_command) return fmt::format("{}: [{}]\n", setting.key, fmt::join(items, ", "));
  return fmt::format("{}:\n  - {}\n", setting.key, fmt::join(items, "\n  - "));
}

std::string file_text(std::vector<Value> settings, const Scenario& scenario,
                      std::set<std::string>& variables) {
  const Secrets secrets = secrets_of(scenario, settings);
  std::stable_partition(settings.begin(), settings.end(),
                        [](const Value& setting) { return setting.key == "command"; });
  std::string body;
  for (const Value& setting : settings) body += line_for(setting, secrets, variables);
  std::string more;
  for (const auto& [key, example, comment] : hints)
    if (!std::ranges::count(settings, key, &Value::key) && (!scenario.is_worker() || key == "grace"))
      more += fmt::format("# {:<24}# {}\n", fmt::format("{}: {}", key, example), comment);
  std::string head = fmt::format(
      "# Run with: stopdrill run {}\n# The keys are the long options in: stopdrill run --help\n", file_name);
  if (!variables.empty())
    head += fmt::format("# Secrets come from the environment: {}\n", fmt::join(variables, ", "));
  return head + "\n" + body + (more.empty() ? "" : "\n" + more);
}

void create(const std::string& text) {
  // With `x` it fails on anything that exists, a dangling link included.
  std::FILE* file = std::fopen(file_name, "wx");
  if (!file && errno == EEXIST)
    throw bad_input(fmt::format("{} already exists, and was left as it is", file_name));
  if (!file) throw bad_input(fmt::format("cannot write {}: {}", file_name, std::strerror(errno)));
  const bool written = std::fputs(text.c_str(), file) >= 0;
  if (std::fclose(file) == 0 && written) return;
  const std::string cause = std::strerror(errno);
  std::remove(file_name);
  throw cannot_run(fmt::format("cannot write {}: {}", file_name, cause));
}

}  // namespace

int init(const Arguments& arguments) {
  if (arguments.settings.empty()) throw bad_input("init needs a target, as in: stopdrill init -- ./server");
  const Scenario scenario = load_scenarios({}, arguments.settings).front();
  std::set<std::string> variables;
  create(file_text(arguments.settings, scenario, variables));
  std::cout << fmt::format("Wrote {0}. Run it with: stopdrill run {0}\n", file_name);
  if (!variables.empty())
    std::cout << fmt::format("It contains no secrets. It reads them from these variables: {}\n",
                             fmt::join(variables, ", "));
  return 0;
}

}  // namespace stopdrill
