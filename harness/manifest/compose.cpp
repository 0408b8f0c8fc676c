#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <filesystem>
#include <map>
#include <sstream>

#include "manifest/manifest.hpp"
#include "scenario/limits.hpp"
#include "scenario/variables.hpp"
#include "text/pattern.hpp"

namespace stopdrill {
namespace {

/// A port as Compose writes it: `80`, `127.0.0.1:8080:80/tcp` or `{target: 80}`. 0 for UDP or a range.
int container_port(const Value& port) {
  if (port.is_map()) return port["target"] && port["protocol"].text != "udp" ? port_of(port["target"]) : 0;
  static const Pattern last_number(R"((?:\A|:)(\d+)(?:/tcp)?\z)");
  const auto number = last_number.find(port.text);
  return number ? port_of(port.with(*number)) : 0;
}

/// The headers that a healthcheck passes to curl or wget, as a list.
Value headers_in(const Value& test) {
  static const Pattern option(R"re(\A(?:-H ?|--header[ =])(?:'([^']+)'|"([^"]+)"|([^\s'"]+:[^\s'"]+)))re");
  std::string line;
  for (const Value& word : each(test)) {
    const bool is_header = line.ends_with(" -H") || line.ends_with(" --header");
    line += is_header ? " '" + word.text + "'" : " " + word.text;
  }
  Value headers{.shape = Value::Shape::list};
  for (auto at = line.find(" -"); at != line.npos; at = line.find(" -", at + 1))
    if (const auto header = option.find(std::string_view(line).substr(at + 1)))
      headers.items.push_back(test.with(*header));
  return headers;
}

class ComposeReader {
 public:
  ComposeReader(const Value& service, ScenarioFiller& filler) : service_(service), filler_(filler) {}

  void read() {
    if (const std::string file = file_of(service_.with(".env")); std::filesystem::is_regular_file(file))
      read_env_file(file, [&](const std::string& name, const std::string& value) { dot_env_[name] = value; });
    for (const char* key : {"image", "entrypoint", "command", "init", "user"}) read_option(key, key);
    read_option("workdir", "working_dir");
    read_option("signal", "stop_signal");
    read_option("grace", "stop_grace_period");
    read_environment();
    read_port_and_probe();
    read_hook();
    if (service_["extends"]) filler_.note("what the service gets through 'extends' was not read");
    for (const char* key : {"volumes", "networks", "network_mode", "depends_on", "secrets", "configs",
                            "post_start", "deploy", "cpus", "mem_limit"})
      if (service_[key] && !filler_.is_local()) filler_.note(fmt::format("'{}' was not used", key));
  }

 private:
  std::optional<std::string> variable(const std::string& name) const {
    if (auto value = from_environment(name)) return value;
    const auto found = dot_env_.find(name);
    return found == dot_env_.end() ? std::nullopt : std::optional(found->second);
  }

  Value substituted(Value value, bool needed) const {
    const auto unset = [&](const std::string& name) {
      if (needed) throw bad_input("the variable " + name + " is not set");
      filler_.note("the variable " + name + " is not set, so it was read as empty");
      return std::string();
    };
    filler_.add_substitutions(
        substitute(value, {true, [&](const std::string& name) { return variable(name); }, unset}));
    return value;
  }

  Value field(std::string_view key, bool needed = false) const { return substituted(service_[key], needed); }

  void read_option(std::string_view option, std::string_view key) {
    if (filler_.decides(option)) filler_.set(option, field(key, true));
  }

  void read_env_file(const std::string& file,
                     const std::function<void(const std::string&, const std::string&)>& define) const {
    static const Pattern name_part(R"(\A(?:\xef\xbb\xbf)?\s*(?:export\s+)?([\w.-]+)\s*=)");
    static const Pattern literal(R"(\A'([^']*)')");
    static const Pattern other(R"re(\A(?:"([^"\\]*)"|(?!['"])(.*?)(?:\s+#.*)?\z))re");
    std::istringstream lines(read_file(file, limits::file_size));
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
      const Value at{.position = {file, ++number, 1}};
      const auto name = name_part.find(line);
      if (!name) continue;
      const std::string rest = boost::trim_copy(line.substr(line.find('=') + 1));
      if (const auto exact = literal.find(rest))
        define(*name, *exact);
      else if (const auto text = other.find(rest))
        define(*name, substituted(at.with(*text), false).text);
      else
        filler_.note(fmt::format("{} in {} was not read: it has escapes or several lines", *name, file));
    }
  }

  void read_environment() {
    const auto define = [&](const std::string& name, const std::optional<std::string>& value) {
      filler_.set_variable(name, value, "the environment");
    };
    const Value files = field("env_file");
    for (const Value& entry : files ? each(files) : files.items) {
      const std::string file = file_of(entry["path"] ? entry["path"] : entry);
      if (std::filesystem::exists(file))
        read_env_file(file, define);
      else
        filler_.note("the env_file " + file + " does not exist, so its variables were left unset");
    }
    const Value environment = field("environment");
    for (const Value& item : environment.items) {
      const std::size_t equals = item.text.find('=');
      if (environment.is_map())
        define(item.key, item ? argument_of(item) : variable(item.key));
      else if (equals == std::string::npos)
        define(text_of(item), variable(item.text));
      else
        define(item.text.substr(0, equals), argument_of(item).substr(equals + 1));
    }
  }

  void read_port_and_probe() {
    const Value declared = field(service_["ports"] ? "ports" : "expose");
    std::vector<int> ports;
    for (const Value& item : declared.items)
      if (const int port = container_port(item); port && !std::ranges::count(ports, port))
        ports.push_back(port);

    // A healthcheck is a command, but nearly always one that fetches a URL of the container itself.
    static const Pattern url(R"(http://(?:localhost|127\.0\.0\.1|0\.0\.0\.0)((?::\d+)?(?:/[^\s'"|;&)]*)?))");
    const Value check = field("healthcheck");
    const bool disabled = check["disable"] && flag_of(check["disable"]);
    std::optional<std::string> found;
    for (const Value& word : each(check["test"]))
      if (!found && !disabled) found = url.find(word.text);
    const std::string address = found.value_or("");
    const std::size_t slash = std::min(address.find('/'), address.size());
    const int probed = !found ? 0 : slash ? port_of(check.with(address.substr(1, slash - 1))) : 80;

    const int port = filler_.set_port(ports, probed, declared);
    if (found && probed == port)
      filler_.set_probe(check.with(slash < address.size() ? address.substr(slash) : "/"),
                        headers_in(check["test"]));
    else if (check["test"] && !disabled && filler_.decides("ready"))
      filler_.note("the healthcheck was not used: it fetches no URL on the tested port");
  }

  void read_hook() {
    if (!filler_.decides("pre-stop")) return;
    const Value hooks = field("pre_stop", true);
    if (hooks.items.empty()) return;
    const Value& command = hooks.items.front()["command"];
    if (hooks.items.size() > 1 || !command)
      throw hooks.error("only one hook, with a command, can be run. Give --pre-stop in their place");
    for (const Value& entry : hooks.items.front().items)
      if (entry.key != "command") filler_.note("the pre_stop hook's '" + entry.key + "' was not used");
    filler_.set_hook(command_of(command), command);
  }

  const Value& service_;
  ScenarioFiller& filler_;
  std::map<std::string, std::string> dot_env_;
};

}  // namespace

void read_compose(const Value& document, ScenarioFiller& filler) {
  const std::vector<Value>& services = document["services"].items;
  Words names;
  for (const Value& service : services) names.push_back(service.key);
  if (document["include"]) filler.note("the files under 'include' were not read");
  ComposeReader(services[filler.pick(names)], filler).read();
}

}  // namespace stopdrill
