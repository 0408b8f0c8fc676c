#include "scenario/fields.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <filesystem>

#include "scenario/limits.hpp"
#include "scenario/options.hpp"

namespace stopdrill {
namespace {

struct Pair {
  std::string name;
  Value value;
};

/// A map, or a list of `NAME=VALUE` with this separator.
std::vector<Pair> pairs_of(const Value& value, char separator) {
  std::vector<Pair> pairs;
  for (const Value& item : each(value)) {
    if (item.is_map()) {
      for (const Value& entry : item.items) pairs.push_back({entry.key, entry});
      continue;
    }
    const std::size_t at = text_of(item).find(separator);
    // The text is not shown: it may be a secret whose name is missing.
    if (at == std::string::npos)
      throw item.error(separator == ':' ? "expected 'Name: value'" : "expected NAME=VALUE");
    pairs.push_back({item.text.substr(0, at), item.with(item.text.substr(at + 1))});
  }
  return pairs;
}

/// Throws unless the value is a map with no other keys than these.
void check_keys(const Value& value, const Words& keys) {
  for (const Value& entry : entries_of(value))
    if (std::ranges::find(keys, entry.key) == keys.end()) throw unknown_key(entry, keys);
}

/// RFC 9110, 5.6.2.
bool is_token(std::string_view text) { return is_word(text, "!#$%&'*+-.^_`|~"); }

bool has_control(std::string_view text) {
  return std::ranges::any_of(text,
                             [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 127; });
}

/// Replaces the item of the same name, or else appends.
template <class Item>
void put(std::vector<Item>& items, Item item) {
  const auto found = std::ranges::find(items, item.name, &Item::name);
  (found == items.end() ? items.emplace_back() : *found) = std::move(item);
}

/// The name of a service or a dependency becomes a placeholder.
void check_name(const std::string& name, const Value& value) {
  if (!is_word(name, "_-") || name.find_first_of("0123456789_-") == 0)
    throw value.error("a name must start with a letter, and have only letters, digits, _ and -");
  const bool is_port = name.starts_with("port") && (name == "port" || is_number(name.substr(4)));
  if (is_port || name == "tmp" || name == "n" || name == "job")
    throw value.error("the name " + quote(name) + " is taken by the placeholder {" + name + "}");
}

std::string address_of(const Value& value) {
  std::string address = text_of(value);
  const std::size_t colon = address.rfind(':');
  if (address.starts_with('{') && address.ends_with('}') && colon == std::string::npos) return address;
  if (colon == std::string::npos || !is_word(address.substr(0, colon), "-_.:[]{}"))
    throw value.error("expected an address such as 127.0.0.1:6379, or a service such as {redis}; not a URL");
  if (!address.ends_with('}')) port_of(value.with(address.substr(colon + 1)));
  return address;
}

Service service_of(const std::string& name, const Value& value) {
  check_keys(value, service_keys());
  check_name(name, value);
  Service service{.name = name};
  // Options are applied to a scenario, so the service is read as the target of one.
  Scenario holder{.target = {.cwd = value.position.folder()}};
  Settings settings;
  for (const Value& entry : value.items) {
    settings.values.push_back(&entry);
    if (entry.key == "ready-log")
      service.ready_log = pattern_of(entry);
    else
      find_option(entry.key)->apply(holder, entry);
  }
  if (!holder.target.is_given()) throw value.error("a service needs a command or an image");
  check_program(holder, settings);
  service.program = std::move(holder.target);
  return service;
}

}  // namespace

std::string path_of(const Value& value) {
  std::string path = text_of(value);
  if (!path.starts_with('/'))
    throw value.error(path.find("://") == std::string::npos
                          ? "must start with a slash, as in /slow?ms=300"
                          : "give only the part of the URL from its path on, as in /slow?ms=300. Requests go "
                            "to the target that stopdrill starts");
  if (has_control(path) || path.find_first_of(" \t#") != std::string::npos)
    throw value.error(
        "cannot contain a space, a # or a control character. Write a space as %20 and # as %23");
  return path;
}

std::string method_of(const Value& value) {
  if (!is_token(text_of(value))) throw value.error("expected a method: one word, such as POST");
  return boost::to_upper_copy(value.text, std::locale::classic());
}

void add_headers(Request& request, const Value& value) {
  Words added;
  for (const Pair& header : pairs_of(value, ':')) {
    if (!is_token(header.name)) throw header.value.error("expected 'Name: value', with no space in the name");
    const std::string text = argument_of(header.value);
    if (has_control(text))
      throw header.value.error("the value of " + quote(header.name) +
                               " has a line break or a control character");
    std::erase_if(request.headers,
                  [&](const std::string& old) { return boost::istarts_with(old, header.name + ':'); });
    added.push_back(boost::trim_copy(header.name + ": " + boost::trim_copy(text)));
  }
  request.headers.insert(request.headers.end(), added.begin(), added.end());
}

void set_data(Request& request, const Value& value) {
  std::string data = bytes_of(value);
  request.data_file.clear();
  if (data.starts_with('@')) {
    request.data_file = file_of(value.with(data.substr(1)));
    // A pipe could be read for only one scenario, and not again by a repro script.
    if (!std::filesystem::is_regular_file(request.data_file))
      throw value.error("there is no regular file " + request.data_file);
    data = value.blame([&] { return read_file(request.data_file, limits::data); });
  }
  if (data.size() > limits::data)
    throw value.error(fmt::format("is larger than the limit of {} MiB", limits::data / limits::mebibyte));
  request.data = std::move(data);
}

std::string folder_of(const Value& value) {
  std::string path = file_of(value);
  if (path.find('{') == std::string::npos && !std::filesystem::is_directory(path))
    throw value.error("there is no folder " + path);
  return path;
}

std::string volume_of(const Value& value) {
  const std::string volume = text_of(value);
  const std::size_t colon = volume.find(':');
  if (colon == 0 || colon == std::string::npos || volume.find_first_of("/{", colon) != colon + 1)
    throw value.error("expected SOURCE:PATH with an absolute path in the container, as in ./data:/data");
  const std::string source = volume.substr(0, colon);
  const bool is_folder = source.starts_with('.') || source.find('/') != std::string::npos;
  return (is_folder ? file_of(value.with(source)) : source) + volume.substr(colon);
}

void add_variables(Program& program, const Value& value) {
  for (const Pair& variable : pairs_of(value, '=')) {
    if (!is_word(variable.name, "_-.:"))
      throw variable.value.error("expected NAME=VALUE, with no space in the name");
    put(program.env, {variable.name, argument_of(variable.value)});
  }
}

void add_dependencies(Scenario& scenario, const Value& value) {
  for (const Pair& dependency : pairs_of(value, '=')) {
    check_name(dependency.name, dependency.value);
    put(scenario.dependencies, {dependency.name, address_of(dependency.value)});
  }
}

std::vector<Service> services_of(const Value& value) {
  std::vector<Service> services;
  for (const Value& item : value.is_list() ? value.items : entries_of(value)) {
    if (value.is_list() && !item["name"]) throw item.error("a service in a list needs a name");
    const std::string name = item["name"] ? text_of(item["name"]) : item.key;
    if (std::ranges::count(services, name, &Service::name)) throw item.error(quote(name) + " is repeated");
    services.push_back(service_of(name, item));
  }
  return services;
}

void check_program(const Scenario& scenario, const Settings& settings) {
  for (const Option& option : options()) {
    const Value* value = option.needs.empty() ? nullptr : settings.find(option.name);
    if (!value || settings.find(option.needs) || scenario.manifest.sets(option.needs)) continue;
    if (option.form != Option::Form::flag || flag_of(*value))
      throw value->error("needs --" + std::string(option.needs));
  }
  if (!scenario.target.image.empty()) return;
  const std::string& first = scenario.target.command.front();
  const std::size_t equals = first.find('=');
  if (equals != std::string::npos && is_word(first.substr(0, equals), "_"))
    throw bad_input("no shell runs the command, so it cannot start with " + first.substr(0, equals) +
                    "=. Use --env");
  if (first.empty()) throw bad_input("the command's first word is empty");
}

std::string platform_of(const Value& value) {
  const std::string name = text_of(value);
  return std::string(value.blame([&] { return platform_named(name).name; }));
}

bool is_wait(const std::string& text) {
  // `3` and `3sec` are mistyped durations, not programs.
  return parse_duration(text) || (is_number(text.substr(0, 1)) && is_word(text, "."));
}

PreStop pre_stop_of(const Value& value) {
  const std::string text = text_of(value);
  if (is_wait(text)) return {.sleep = duration_of(value)};
  return {.command = {"/bin/sh", "-c", text}};
}

std::vector<SignalStep> schedule_of(const Value& value) {
  std::vector<SignalStep> steps;
  for (const Value& step : each(value)) {
    if (!step["signal"])
      throw step.error(
          "expected steps such as {signal: KILL, after: 2s}. To try signals one by one, use 'signal'");
    check_keys(step, {"signal", "after"});
    const Value* after = step.find("after");
    steps.push_back({signal_of(step["signal"]), after ? duration_of(*after) : 0s});
  }
  return steps;
}

Words drill_names() {
  Words words = words_of<DrillName>();
  std::erase(words, name_of(DrillName::control));
  words.emplace_back("all");
  return words;
}

void set_drills(Scenario& scenario, const Value& value) {
  scenario.drills.clear();
  scenario.all_drills = false;
  const Words known = drill_names();
  for (const Value& item : each(value)) {
    const auto drill = named<DrillName>(known[item.blame([&] { return choose(item.text, known, "drill"); })]);
    if (!drill)
      scenario.all_drills = true;
    else if (!std::ranges::count(scenario.drills, *drill))
      scenario.drills.push_back(*drill);
  }
}

FindingId finding_of(const Value& value) { return choice_of<FindingId>(value, "finding"); }

Expectation expectation_of(const Value& value) {
  if (value.is_text()) return {.verdict = choice_of<Verdict>(value, "verdict")};
  check_keys(value, {"verdict", "findings", "outcomes"});
  Expectation expectation;
  if (const Value* verdict = value.find("verdict"))
    expectation.verdict = choice_of<Verdict>(*verdict, "verdict");
  if (const Value* findings = value.find("findings"))
    for (const Value& item : each_word(*findings)) expectation.findings.push_back(finding_of(item));
  if (const Value* outcomes = value.find("outcomes"))
    for (const Value& item : each_word(*outcomes))
      expectation.outcomes.push_back(choice_of<Outcome>(item, "outcome"));
  if (!expectation.verdict && expectation.findings.empty() && expectation.outcomes.empty())
    throw value.error("needs a verdict, findings or outcomes");
  return expectation;
}

}  // namespace stopdrill
