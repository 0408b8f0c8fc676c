#include <fmt/format.h>

#include <map>

#include "manifest/manifest.hpp"
#include "scenario/limits.hpp"
#include "scenario/variables.hpp"

namespace stopdrill {
namespace {

using Environment = std::map<std::string, std::string>;

/// The pod's template. It is found by its position, not by the object's kind, so that custom resources such
/// as Argo's Rollout work too.
const Value& pod_of(const Value& object) {
  const Value* pod = &object;
  for (const char* wrapper : {"jobTemplate", "template"})
    if (const Value& inner = (*pod)["spec"][wrapper]) pod = &inner;
  return *pod;
}

/// Replaces `$(NAME)` as the kubelet does: `$$` is `$`, and an unknown name stays as written.
std::string expanded(const Value& value, const Environment& environment,
                     std::vector<Substitution>* made = nullptr) {
  const std::string text = argument_of(value);
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t end = text.compare(i, 2, "$(") == 0 ? text.find(')', i) : text.npos;
    const auto found =
        end == text.npos ? environment.end() : environment.find(text.substr(i + 2, end - i - 2));
    if (found != environment.end()) {
      if (made)
        made->push_back(substitution_in(out + found->second + text.substr(end + 1), out.size(),
                                        found->second.size(), found->first));
      out += found->second;
      i = end;
    } else {
      out += text[i];
      if (text.compare(i, 2, "$$") == 0) ++i;
    }
    if (out.size() > limits::file_size)
      throw value.error("is larger than 1 MiB once its variables are replaced");
  }
  return out;
}

const Value* config_map(const Value& reference, const Workload& workload) {
  for (const Value* object : workload.objects)
    if ((*object)["kind"].text == "ConfigMap" && (*object)["metadata"]["name"].text == reference["name"].text)
      return &(*object)["data"];
  return nullptr;
}

/// Sets the container's variables, and returns those whose values are known.
Environment read_environment(const Workload& workload, ScenarioFiller& filler) {
  Environment environment;
  const auto define = [&](const std::string& name, const std::string& value) {
    environment[name] = value;
    filler.set_variable(name, value, "");
  };
  for (const Value& source : workload.container["envFrom"].items) {
    const bool is_secret = source["secretRef"].is_map();
    const Value& reference = source[is_secret ? "secretRef" : "configMapRef"];
    if (const Value* data = is_secret ? nullptr : config_map(reference, workload))
      for (const Value& entry : data->items) define(source["prefix"].text + entry.key, entry.text);
    else
      filler.note(fmt::format("the variables of the {} {} were left unset. Give those needed with --env",
                              is_secret ? "Secret" : "ConfigMap", reference["name"].text));
  }
  for (const Value& variable : workload.container["env"].items) {
    if (!variable["name"]) throw variable.error("a variable needs a name");
    const std::string name = text_of(variable["name"]);
    const Value& from = variable["valueFrom"];
    const Value& reference = from["configMapKeyRef"];
    const Value* data = reference ? config_map(reference, workload) : nullptr;
    if (from.items.empty()) {
      define(name, variable["value"] ? expanded(variable["value"], environment) : "");
    } else if (const Value* entry = data ? data->find(reference["key"].text) : nullptr) {
      define(name, entry->text);
    } else {
      const Value& source = from.items.front();
      filler.set_variable(
          name, std::nullopt,
          source.key + " " + source["name"].text + source["fieldPath"].text + source["resource"].text);
    }
  }
  return environment;
}

const Value& security(std::string_view key, const Workload& workload) {
  const Value& own = workload.container["securityContext"][key];
  return own ? own : workload.pod["spec"]["securityContext"][key];
}

void read_program(const Workload& workload, Environment environment, ScenarioFiller& filler) {
  const Value& pod = workload.pod["spec"];
  const Value& container = workload.container;
  // The user's variables replace those of the manifest.
  for (const Variable& variable : filler.scenario().target.env) environment[variable.name] = variable.value;
  const auto set_words = [&](std::string_view key, Value words) {
    std::vector<Substitution> made;
    for (Value& word : words.items) word.text = expanded(word, environment, &made);
    if (filler.decides(key)) filler.add_substitutions(made);
    filler.set(key, words);
  };
  filler.set("image", container["image"]);
  set_words("entrypoint", container["command"]);
  set_words("command", container["args"]);
  filler.set("workdir", container["workingDir"]);
  // In a shared namespace the pause container is PID 1.
  filler.set("init", pod["shareProcessNamespace"]);
  const Value& user = security("runAsUser", workload);
  const Value& group = security("runAsGroup", workload);
  filler.set("user", user && group ? user.with(user.text + ":" + group.text) : user);
  for (const Value& mount : container["volumeMounts"].items)
    filler.note(
        fmt::format("the volume {} was not mounted at {}", mount["name"].text, mount["mountPath"].text));
  for (const Value& other : pod["initContainers"].items)
    filler.note("the init container " + other["name"].text + " was not run");
  for (const Value& other : pod["containers"].items)
    if (&other != &container) filler.note("the container " + other["name"].text + " was not run");
  if (container["resources"]["limits"]) filler.note("the resource limits were not applied");
  if (container["lifecycle"]["postStart"]) filler.note("the postStart hook was not run");
}

int read_port(const Workload& workload, ScenarioFiller& filler) {
  const Value& container = workload.container;
  if (is_knative(workload)) return filler.set_port({}, knative_port(workload), container["ports"]);
  std::vector<int> ports;
  for (const Value& declared : container["ports"].items)
    if (declared["containerPort"] && (!declared["protocol"] || declared["protocol"].text == "TCP"))
      ports.push_back(port_of(declared["containerPort"]));
  const int named_http = port_number(container, container.with("http"));
  const int probed = port_number(container, container["readinessProbe"]["httpGet"]["port"]);
  return filler.set_port(ports, named_http ? named_http : probed, container["ports"]);
}

Value path_in(const Value& get) {
  const std::string& path = get["path"].text;
  return get.with(path.starts_with('/') ? path : "/" + path);
}

void read_probe(const Workload& workload, int port, ScenarioFiller& filler) {
  const Value& probe = workload.container["readinessProbe"];
  const Value& get = probe["httpGet"];
  if (!probe || !filler.decides("ready")) return;
  // Knative fills in the port.
  if (!get || (get["port"] ? port_number(workload.container, get["port"]) != port : !is_knative(workload)))
    return filler.note("the readinessProbe was not used: it is not an httpGet on the tested port");
  Value headers{.shape = Value::Shape::list};
  for (const Value& header : get["httpHeaders"].items)
    headers.items.push_back(header.with(header["name"].text + ": " + header["value"].text));
  filler.set_probe(path_in(get), headers);
  if (get["scheme"].text == "HTTPS") filler.set("protocol", get.with("https"));
}

void read_stop(const Workload& workload, int port, ScenarioFiller& filler) {
  const Value& container = workload.container;
  const Value& grace = workload.pod["spec"]["terminationGracePeriodSeconds"];
  if (grace) filler.set("grace", grace.with(bytes_of(grace) + "s"));
  filler.set("signal", container["lifecycle"]["stopSignal"]);
  const Value& hook = container["lifecycle"]["preStop"];
  if (!hook || !filler.decides("pre-stop")) return;
  if (const Value& seconds = hook["sleep"]["seconds"])
    filler.set("pre-stop", seconds.with(std::to_string(integer_of(seconds, 0, limits::duration / 1s)) + "s"));
  else if (const Value& command = hook["exec"]["command"])
    filler.set_hook(command_of(command), command);
  else if (hook["httpGet"] && port_number(container, hook["httpGet"]["port"]) == port)
    filler.set_hook({.get = path_of(path_in(hook["httpGet"]))});
  else
    throw hook.error(
        "only sleep, exec, and httpGet on the tested port can be run. Give --pre-stop in its place");
}

}  // namespace

int port_number(const Value& container, const Value& port) {
  if (is_number(port.text)) return port_of(port);
  for (const Value& declared : container["ports"].items)
    if (port && declared["name"].text == port.text && declared["containerPort"])
      return port_of(declared["containerPort"]);
  return 0;
}

void read_kubernetes(const std::vector<Value>& documents, ScenarioFiller& filler) {
  std::vector<const Value*> objects;
  for (const Value& document : documents) {
    objects.push_back(&document);
    // A List has objects as its items.
    for (const Value& item : document["items"].items) objects.push_back(&item);
  }
  Words names;
  std::vector<Workload> workloads;
  for (const Value* object : objects) {
    const Value& pod = pod_of(*object);
    for (const Value& container : pod["spec"]["containers"].items) {
      names.push_back((*object)["metadata"]["name"].text + "/" + container["name"].text);
      workloads.push_back({*object, pod, container, objects});
    }
  }
  const Workload& workload = workloads[filler.pick(names)];
  const Environment environment = read_environment(workload, filler);
  if (!filler.is_local()) read_program(workload, environment, filler);
  const int port = read_port(workload, filler);
  read_probe(workload, port, filler);
  if (is_knative(workload)) return read_knative(workload, filler);
  read_stop(workload, port, filler);
  check_services(workload, port, filler);
}

}  // namespace stopdrill
