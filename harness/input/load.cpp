#include "input/load.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <map>
#include <span>
#include <utility>

#include "scenario/fields.hpp"
#include "scenario/limits.hpp"
#include "scenario/options.hpp"
#include "scenario/read.hpp"
#include "scenario/variables.hpp"

namespace stopdrill {
namespace {

namespace fs = std::filesystem;

bool is_yaml(const fs::path& path) {
  const std::string extension = normal_form(path.extension().string());
  return extension == ".yaml" || extension == ".yml";
}

bool is_compose(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with("compose.") || name.starts_with("docker-compose.");
}

bool is_kubernetes(const Value& document) { return document["apiVersion"] && document["kind"]; }

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.'))
      entry.disable_recursion_pending();
    else if (is_yaml(*entry) && !entry->is_directory() && !is_compose(*entry))
      files.push_back(*entry);
  }
  std::sort(files.begin(), files.end());
  return files;
}

void check_exists(const fs::path& path, const std::vector<Value>& overrides) {
  const std::string hint = "To test a command, put -- before it: stopdrill run -- COMMAND";
  if (is_yaml(path) || fs::is_directory(path)) return;
  // If a header was typed without quotes, this argument may be its secret value.
  const bool hidden = std::ranges::count(overrides, "header", &Value::key) > 0;
  if (!fs::exists(path))
    throw bad_input((hidden ? "an argument" : quote(path.string())) + " is not a scenario file or folder. " +
                    hint);
  if (fs::is_regular_file(path) &&
      (fs::status(path).permissions() & fs::perms::owner_exec) != fs::perms::none)
    throw bad_input(path.string() + " is a program, not a scenario file. " + hint);
}

void check_key(const Value& entry) {
  const Option* option = find_option(entry.key);
  if (!option) throw unknown_key(entry, scenario_keys());
  if (!option->in_files())
    throw entry.key_position.error(
        fmt::format("'{0}' belongs to the whole run: give --{0} on the command line", entry.key));
}

std::string refuse_unset(const std::string& name) {
  throw bad_input(fmt::format("the variable {0} is not set. For a literal ${{{0}}} write $${{{0}}}", name));
}

/// Replaces `${NAME}` in an option. A hook gets a placeholder instead, which is filled when it runs.
void substitute_option(Value& value, std::vector<Substitution>& made) {
  if (value.key == "services" && !value.is_text()) {
    for (Value& service : value.items)
      for (Value& entry : service.items) substitute_option(entry, made);
    return;
  }
  const Option* row = find_option(value.key);
  SubstitutionRules rules{.find = from_environment, .unset = refuse_unset};
  Value plain = value;
  substitute(plain, rules);
  rules.by_name = row && row->is_hook() && !(value.key == "pre-stop" && is_wait(plain.text));
  std::ranges::move(substitute(value, rules), std::back_inserter(made));
}

/// The values that a matrix gives for one key.
auto choices_of(auto& axis) { return axis.is_list() ? std::span(axis.items) : std::span(&axis, 1); }

std::vector<Substitution> substitute_document(Value& document) {
  std::vector<Substitution> made;
  for (Value& entry : document.items) {
    if (entry.key != "matrix") {
      substitute_option(entry, made);
      continue;
    }
    for (Value& axis : entry.items)
      for (Value& choice : choices_of(axis)) substitute_option(choice, made);
  }
  return made;
}

std::string label_of(const Value& value) {
  Words parts;
  for (const Value& item : value.items)
    parts.push_back((value.is_map() ? item.key + "=" : "") + label_of(item));
  return value.text + fmt::format("{}", fmt::join(parts, " "));
}

bool is_replaced(const Value& axis, const std::vector<Value>& overrides) {
  if (find_option(axis.key)->form == Option::Form::pairs) return false;
  return std::ranges::count(overrides, axis.key == "signals" ? "signal" : axis.key, &Value::key) > 0;
}

/// One value for each key of a matrix.
using Combination = std::vector<const Value*>;

/// The last key varies fastest. A key that the command line replaces does not vary. With no matrix there
/// is one empty combination.
std::vector<Combination> combinations_of(const Value& matrix, const std::vector<Value>& overrides) {
  std::vector<Combination> combinations(1);
  for (const Value& axis : matrix.items) {
    if (axis.key == "matrix") throw axis.error("a matrix cannot contain another matrix");
    if (is_replaced(axis, overrides)) continue;
    if (choices_of(axis).empty()) throw axis.error("needs at least one value");
    if (combinations.size() * choices_of(axis).size() > limits::matrix)
      throw matrix.error(fmt::format("has more than the limit of {} combinations", limits::matrix));
    for (const Combination& start : std::exchange(combinations, {}))
      for (const Value& choice : choices_of(axis)) combinations.emplace_back(start).push_back(&choice);
  }
  return combinations;
}

class Loader {
 public:
  explicit Loader(const std::vector<Value>& overrides) : overrides_(overrides) {}

  std::vector<Scenario> scenarios;

  void add_path(const fs::path& path) {
    check_exists(path, overrides_);
    if (!fs::is_directory(path)) return add_file(path, false);
    const std::size_t before = scenarios.size();
    for (const fs::path& file : files_in(path)) add_file(file, true);
    if (scenarios.size() == before) throw bad_input(path.string() + " contains no scenario (.yaml or .yml)");
  }

  void add_scenario(const Value& document, const Combination& combination,
                    const std::vector<Substitution>& substitutions) {
    Settings settings;
    Words labels;
    for (const Value& entry : document.items) settings.values.push_back(&entry);
    for (const Value* choice : combination) {
      settings.values.push_back(choice);
      if (choice->key != "name") labels.push_back(choice->key + "=" + label_of(*choice));
    }
    for (const Value& value : overrides_) settings.values.push_back(&value);
    Scenario& scenario = scenarios.emplace_back(assemble(settings, document.position));
    if (!labels.empty()) scenario.name += fmt::format(" [{}]", fmt::join(labels, ", "));
    scenario.substitutions.insert(scenario.substitutions.begin(), substitutions.begin(), substitutions.end());
    // Reports tell scenarios apart by name.
    if (const int count = ++names_[scenario.name]; count > 1) scenario.name += fmt::format(" #{}", count);
    for (const Request& request : scenario.requests) data_ += request.data ? request.data->size() : 0;
    if (scenarios.size() > limits::scenarios || data_ > limits::all_data)
      throw document.position.error(
          fmt::format("the run exceeds the limit of {} scenarios or {} MiB of data in all", limits::scenarios,
                      limits::all_data / limits::mebibyte));
  }

 private:
  void add_file(const std::string& file, bool found_in_folder) {
    std::vector<Value> documents = read_yaml(file);
    if (documents.empty()) throw bad_input(file + " contains no scenario");
    if (is_kubernetes(documents.front()) || (is_compose(file) && !documents.front()["command"])) {
      if (found_in_folder) return;
      throw bad_input(fmt::format("{0} is a manifest, not a scenario: give --manifest {0}", file));
    }
    for (Value& document : documents) {
      for (const Value& entry : entries_of(document)) check_key(entry);
      const Value* matrix = document.find("matrix");
      if (matrix) std::ranges::for_each(entries_of(*matrix), check_key);
      const std::vector<Substitution> substitutions = substitute_document(document);
      for (const Combination& combination : combinations_of(document["matrix"], overrides_))
        add_scenario(document, combination, substitutions);
    }
  }

  const std::vector<Value>& overrides_;
  std::map<std::string, int> names_;
  std::size_t data_ = 0;
};

}  // namespace

std::vector<Scenario> load_scenarios(const std::vector<std::string>& paths,
                                     const std::vector<Value>& overrides) {
  Loader loader(overrides);
  try {
    if (paths.empty()) loader.add_scenario({}, {}, {});
    for (const std::string& path : paths) loader.add_path(path);
  } catch (const fs::filesystem_error& error) {
    throw bad_input(fmt::format("cannot read {}: {}", error.path1().string(), error.code().message()));
  }
  return std::move(loader.scenarios);
}

}  // namespace stopdrill
