#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <set>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "history/credentials.hpp"
#include "scenario/load.hpp"
#include "scenario/read.hpp"
#include "scenario/variables.hpp"
#include "scenario/yaml.hpp"

namespace stopdrill {
namespace {

constexpr const char* file_name = "stopdrill.yaml";

struct Hint {
  std::string_view key;
  std::string_view example;
  std::string_view comment;
};

constexpr Hint hints[] = {
    {"path", "/report", "a slow route shows the most"},
    {"ready", "/healthz", "wait for a 2xx here first"},
    {"via", "nginx", "see the 502s that a proxy would give"},
    {"platform", "kubernetes", "stop it as production does"},
    {"grace", "10s", "the time until SIGKILL"},
};

/// Writes `${NAME}` in place of each secret.
class Hider {
 public:
  explicit Hider(const Scenario& scenario) {
    // The environment comes first, so that the file names a variable that the user already has.
    for (char** entry = environ; *entry; ++entry) {
      const std::string name(*entry, std::strcspn(*entry, "="));
      const Variable variable{name, from_environment(name).value_or("")};
      if (is_word(name, "_") && variable.value.size() >= distinctive && !credentials_in(variable).empty())
        learn(variable);
    }
    for (const Variable& secret : credentials_in(scenario)) learn(secret);
    std::ranges::stable_sort(secrets_, std::greater(),
                             [](const Variable& secret) { return secret.value.size(); });
  }

  std::set<std::string> used;

  std::string hide(const std::string& plain) {
    const std::string text = boost::replace_all_copy(plain, "${", "$${");
    std::string hidden;
    for (std::size_t at = 0; at < text.size();) {
      const auto secret =
          std::ranges::find_if(secrets_, [&](const Variable& s) { return is_at(s.value, text, at); });
      if (secret == secrets_.end()) {
        hidden += text[at++];
        continue;
      }
      hidden += "${" + *used.insert(secret->name).first + "}";
      at += secret->value.size();
    }
    return hidden;
  }

 private:
  /// A shorter value is a secret only where it stands alone.
  static constexpr std::size_t distinctive = 8;

  static bool is_at(const std::string& value, const std::string& text, std::size_t at) {
    if (text.compare(at, value.size(), value) != 0) return false;
    const bool ends = at + value.size() == text.size() || std::strchr(" \"'&;@", text[at + value.size()]);
    return value.size() >= distinctive || (ends && (at == 0 || std::strchr(" \"'=:", text[at - 1])));
  }

  void learn(Variable secret) {
    boost::replace_all(secret.value, "${", "$${");
    const bool is_switch = secret.value.size() < 2 || secret.value == "true" || secret.value == "false";
    if (is_switch || std::ranges::count(secrets_, secret.value, &Variable::value)) return;
    const std::string stem = secret.name;
    for (int n = 2; std::ranges::count(secrets_, secret.name, &Variable::name); ++n)
      secret.name = fmt::format("{}_{}", stem, n);
    secrets_.push_back(std::move(secret));
  }

  std::vector<Variable> secrets_;
};

std::string line_for(const Value& setting, Hider& hider) {
  const Option& option = *find_option(setting.key);
  if (option.form == Option::Form::flag) return fmt::format("{}: {}\n", setting.key, flag_of(setting));
  const bool commas = option.form == Option::Form::commas;
  Words items;
  for (const Value& item : commas ? each_word(setting) : each(setting))
    items.push_back(yaml_scalar(hider.hide(item.text)));
  if (!setting.is_list()) return fmt::format("{}: {}\n", setting.key, items.front());
  if (commas || setting.key == "command")
    return fmt::format("{}: [{}]\n", setting.key, fmt::join(items, ", "));
  return fmt::format("{}:\n  - {}\n", setting.key, fmt::join(items, "\n  - "));
}

std::string file_text(std::vector<Value> settings, const Scenario& scenario, Hider& hider) {
  std::stable_partition(settings.begin(), settings.end(),
                        [](const Value& setting) { return setting.key == "command"; });
  std::string body;
  for (const Value& setting : settings) body += line_for(setting, hider);
  std::string more;
  for (const auto& [key, example, comment] : hints)
    if (!std::ranges::count(settings, key, &Value::key) && (!scenario.is_worker() || key == "grace"))
      more += fmt::format("# {:<24}# {}\n", fmt::format("{}: {}", key, example), comment);
  std::string head = fmt::format(
      "# Run with: stopdrill run {}\n# The keys are the long options in: stopdrill run --help\n", file_name);
  if (!hider.used.empty())
    head += fmt::format("# Secrets come from the environment: {}\n", fmt::join(hider.used, ", "));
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
  Hider hider(scenario);
  create(file_text(arguments.settings, scenario, hider));
  std::cout << fmt::format("Wrote {0}. Run it with: stopdrill run {0}\n", file_name);
  if (!hider.used.empty())
    std::cout << fmt::format("It holds no secret, and reads these from the environment: {}\n",
                             fmt::join(hider.used, ", "));
  return 0;
}

}  // namespace stopdrill
