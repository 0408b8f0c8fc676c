#include <filesystem>

#include "scenario/fields.hpp"
#include "scenario/options.hpp"
#include "scenario/read.hpp"

namespace stopdrill {
namespace {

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
    settings.add(entry);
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

}  // namespace stopdrill
