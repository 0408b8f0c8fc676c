#include "manifest/manifest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "scenario/options.hpp"
#include "scenario/read.hpp"
#include "text/pattern.hpp"

namespace stopdrill {
namespace {

bool is_template(const Value& value) {
  return value.text.find("{{") != std::string::npos || std::ranges::any_of(value.items, is_template);
}

}  // namespace

bool ScenarioFiller::decides(std::string_view key) const {
  if (local_ && std::holds_alternative<OptionField<Program>>(find_option(key)->field)) return false;
  if (key == "signal" && settings_.find("signals")) return false;
  if (key == "port" && (settings_.find("unix-socket") || scenario_.is_worker())) return false;
  return !settings_.find(key);
}

std::size_t ScenarioFiller::pick(const Words& names) const {
  const Value* wanted = settings_.find("container");
  const std::string word = wanted ? text_of(*wanted) : "";
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i)
    if (!wanted || ("/" + names[i] + "/").find("/" + word + "/") != std::string::npos) found.push_back(i);
  if (found.size() == 1) return found.front();
  if (names.empty())
    throw settings_.error("manifest", "contains no Kubernetes workload and no Compose service");
  if (!wanted)
    throw settings_.error("manifest",
                          fmt::format("choose with --container among: {}", fmt::join(names, ", ")));
  throw wanted->error(fmt::format("{} {}. Choose from: {}", quote(word),
                                  found.empty() ? "is not in the manifest" : "is ambiguous",
                                  fmt::join(names, ", ")));
}

bool ScenarioFiller::claim(std::string_view key) {
  if (!decides(key)) return false;
  if (!scenario_.manifest.sets(key)) scenario_.manifest.options.emplace_back(key);
  return true;
}

void ScenarioFiller::set(std::string_view key, const Value& value) {
  if (!value || !claim(key)) return;
  const bool is_command = key == "command" || key == "entrypoint";
  if (is_template(value) && !is_command)
    throw value.error(fmt::format("is a template. Render the file first, or give --{}", key));
  if (is_template(value)) note(value.key + " contains {{ }}, which was passed on as it is");
  find_option(key)->apply(scenario_, value);
}

void ScenarioFiller::set_variable(const std::string& name, const std::optional<std::string>& value,
                                  const std::string& source) {
  // Local instances run side by side, each on a port of its own.
  if (local_ && name == "PORT") return;
  const bool set_by_manifest = std::erase(scenario_.manifest.variables, name) > 0;
  if (!set_by_manifest && std::ranges::count(scenario_.target.env, name, &Variable::name)) return;
  std::erase_if(scenario_.target.env, [&](const Variable& old) { return old.name == name; });
  if (!value)
    return note(fmt::format("{0} was left unset: it comes from {1}. Give --env {0}=VALUE", name, source));
  if (value->find("{{") != std::string::npos) note(name + " contains {{ }}, which was passed on as it is");
  scenario_.target.env.push_back({name, *value});
  scenario_.manifest.variables.push_back(name);
}

void ScenarioFiller::add_substitutions(const std::vector<Substitution>& made) {
  scenario_.substitutions.insert(scenario_.substitutions.end(), made.begin(), made.end());
}

void ScenarioFiller::set_probe(const Value& path, const Value& headers) {
  if (!decides("ready")) return;
  set("ready", path);
  Request probe;
  add_headers(probe, headers);
  scenario_.ready_headers = std::move(probe.headers);
}

int ScenarioFiller::set_port(const std::vector<int>& ports, int likely, const Value& where) {
  const int port = ports.size() == 1 ? ports.front() : likely;
  if (!decides("port")) return local_ ? port : scenario_.target.port.value_or(port);
  if (ports.size() > 1 && !port)
    throw where.error(fmt::format("choose with --port among: {}", fmt::join(ports, ", ")));
  if (ports.size() > 1)
    note(fmt::format("the container has the ports {}, and {} was tested. Use --port to choose another",
                     fmt::join(ports, ", "), port));
  if (port && claim("port")) scenario_.target.port = port;
  return port;
}

void ScenarioFiller::set_hook(const Words& command, const Value& where) {
  if (!local_) return set_hook({.command = command});
  // On this machine a container's hook, such as `kill 1` or `nginx -s quit`, would stop the wrong process.
  static const Pattern sleep(R"(\A(?:\S*sh -c )?(?:\S*/)?sleep (\d+(?:\.\d+)?)s?\s*\z)");
  const auto seconds = sleep.find(fmt::format("{}", fmt::join(command, " ")));
  if (!seconds)
    throw where.error(
        "this hook is written for the container, so it is not run on the host. Give --pre-stop in its place");
  set_hook({.sleep = duration_of(where.with(*seconds + "s"))});
}

void ScenarioFiller::set_hook(PreStop hook) {
  if (claim("pre-stop")) scenario_.pre_stop = std::move(hook);
}

void ScenarioFiller::note(const std::string& text) {
  const std::string line =
      std::filesystem::path(settings_.find("manifest")->text).filename().string() + ": " + text + ".";
  if (!std::ranges::count(scenario_.notes, line)) scenario_.notes.push_back(line);
}

void ScenarioFiller::doubt_traffic(const std::string& sender, const Value& other_container) {
  if (scenario_.is_worker()) return;
  const std::string text = fmt::format(
      "{0} sends traffic to the container {1}, which was not run. Requests that {1} loses at shutdown were "
      "not tested. Test it too, with --container {1}.",
      sender, other_container["name"].text);
  if (!std::ranges::count(scenario_.doubts, text)) scenario_.doubts.push_back(text);
}

void read_manifest(Scenario& scenario, const Settings& settings) {
  const Value& setting = *settings.find("manifest");
  const std::string file = file_of(setting);
  const std::vector<Value> documents = setting.blame([&] { return read_yaml(file); });
  const Value* container = settings.find("container");
  scenario.manifest = {.file = file, .container = container ? text_of(*container) : ""};
  ScenarioFiller filler(scenario, settings);
  const bool is_compose = !documents.empty() && documents.front()["services"].is_map();
  filler.set("platform", setting.with(is_compose ? "docker" : "kubernetes"));
  if (is_compose && documents.size() > 1) filler.note("only its first document was read");
  if (is_compose)
    read_compose(documents.front(), filler);
  else
    read_kubernetes(documents, filler);
  if (filler.decides("image") && !scenario.manifest.sets("image"))
    throw setting.error(
        "gives no image for this container. Build one and give --image, or give a command after --");
}

}  // namespace stopdrill
