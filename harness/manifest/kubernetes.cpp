#include <fmt/format.h>

#include <map>

#include "manifest/manifest.hpp"
#include "manifest/workload.hpp"
#include "scenario/fields.hpp"
#include "scenario/limits.hpp"
#include "scenario/read.hpp"
#include "scenario/variables.hpp"

namespace stopdrill {
namespace {

using Objects = std::vector<const Value*>;
using Environment = std::map<std::string, std::string>;

/// The documents, and the items of a List.
Objects objects_in(const std::vector<Value>& documents) {
  Objects objects;
  for (const Value& document : documents) {
    objects.push_back(&document);
    for (const Value& item : document["items"].items) objects.push_back(&item);
  }
  return objects;
}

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

class KubernetesReader {
 public:
  KubernetesReader(const Objects& objects, const Workload& workload, ScenarioFiller& filler)
      : objects_(objects),
        workload_(workload),
        pod_(workload.pod["spec"]),
        container_(workload.container),
        filler_(filler) {}

  void read() {
    read_environment();
    read_program();
    const int port = read_port();
    read_probe(port);
    if (is_knative(workload_)) return read_knative(workload_, filler_);
    read_stop(port);
    check_services(objects_, workload_, port, filler_);
  }

 private:
  const Value* config_map(const Value& reference) const {
    for (const Value* object : objects_)
      if ((*object)["kind"].text == "ConfigMap" &&
          (*object)["metadata"]["name"].text == reference["name"].text)
        return &(*object)["data"];
    return nullptr;
  }

  void define(const std::string& name, const std::string& value) {
    environment_[name] = value;
    filler_.set_variable(name, value, "");
  }

  void read_environment() {
    for (const Value& source : container_["envFrom"].items) {
      const bool is_secret = source["secretRef"].is_map();
      const Value& reference = source[is_secret ? "secretRef" : "configMapRef"];
      if (const Value* data = is_secret ? nullptr : config_map(reference))
        for (const Value& entry : data->items) define(source["prefix"].text + entry.key, entry.text);
      else
        filler_.note(fmt::format("the variables of the {} {} were left unset. Give those needed with --env",
                                 is_secret ? "Secret" : "ConfigMap", reference["name"].text));
    }
    for (const Value& variable : container_["env"].items) {
      if (!variable["name"]) throw variable.error("a variable needs a name");
      const std::string name = text_of(variable["name"]);
      const Value& from = variable["valueFrom"];
      const Value& reference = from["configMapKeyRef"];
      const Value* data = reference ? config_map(reference) : nullptr;
      if (from.items.empty()) {
        define(name, variable["value"] ? expanded(variable["value"], environment_) : "");
      } else if (const Value* entry = data ? data->find(reference["key"].text) : nullptr) {
        define(name, entry->text);
      } else {
        const Value& source = from.items.front();
        filler_.set_variable(
            name, std::nullopt,
            source.key + " " + source["name"].text + source["fieldPath"].text + source["resource"].text);
      }
    }
  }

  void set_words(std::string_view key, Value words) {
    std::vector<Substitution> made;
    for (Value& word : words.items) word.text = expanded(word, environment_, &made);
    if (filler_.decides(key)) filler_.add_substitutions(made);
    filler_.set(key, words);
  }

  const Value& security(std::string_view key) const {
    const Value& own = container_["securityContext"][key];
    return own ? own : pod_["securityContext"][key];
  }

  void read_program() {
    if (filler_.is_local()) return;
    for (const Variable& variable : filler_.users_variables()) environment_[variable.name] = variable.value;
    filler_.set("image", container_["image"]);
    set_words("entrypoint", container_["command"]);
    set_words("command", container_["args"]);
    filler_.set("workdir", container_["workingDir"]);
    // In a shared namespace the pause container is PID 1.
    filler_.set("init", pod_["shareProcessNamespace"]);
    const Value& user = security("runAsUser");
    const Value& group = security("runAsGroup");
    filler_.set("user", user && group ? user.with(user.text + ":" + group.text) : user);
    for (const Value& mount : container_["volumeMounts"].items)
      filler_.note(
          fmt::format("the volume {} was not mounted at {}", mount["name"].text, mount["mountPath"].text));
    for (const Value& other : pod_["initContainers"].items)
      filler_.note("the init container " + other["name"].text + " was not run");
    for (const Value& other : pod_["containers"].items)
      if (&other != &container_) filler_.note("the container " + other["name"].text + " was not run");
    if (container_["resources"]["limits"]) filler_.note("the resource limits were not applied");
    if (container_["lifecycle"]["postStart"]) filler_.note("the postStart hook was not run");
  }

  int read_port() {
    if (is_knative(workload_)) return filler_.set_port({}, knative_port(workload_), container_["ports"]);
    std::vector<int> ports;
    for (const Value& declared : container_["ports"].items)
      if (declared["containerPort"] && (!declared["protocol"] || declared["protocol"].text == "TCP"))
        ports.push_back(port_of(declared["containerPort"]));
    const int named_http = port_number(container_, container_.with("http"));
    const int probed = port_number(container_, container_["readinessProbe"]["httpGet"]["port"]);
    return filler_.set_port(ports, named_http ? named_http : probed, container_["ports"]);
  }

  static Value path_in(const Value& get) {
    const std::string& path = get["path"].text;
    return get.with(path.starts_with('/') ? path : "/" + path);
  }

  void read_probe(int port) {
    const Value& probe = container_["readinessProbe"];
    const Value& get = probe["httpGet"];
    if (!probe || !filler_.decides("ready")) return;
    // Knative fills in the port.
    if (!get || (get["port"] ? port_number(container_, get["port"]) != port : !is_knative(workload_)))
      return filler_.note("the readinessProbe was not used: it is not an httpGet on the tested port");
    Value headers{.shape = Value::Shape::list};
    for (const Value& header : get["httpHeaders"].items)
      headers.items.push_back(header.with(header["name"].text + ": " + header["value"].text));
    filler_.set_probe(path_in(get), headers);
    if (get["scheme"].text == "HTTPS") filler_.set("protocol", get.with("https"));
  }

  void read_stop(int port) {
    const Value& grace = pod_["terminationGracePeriodSeconds"];
    if (grace) filler_.set("grace", grace.with(bytes_of(grace) + "s"));
    filler_.set("signal", container_["lifecycle"]["stopSignal"]);
    const Value& hook = container_["lifecycle"]["preStop"];
    if (!hook || !filler_.decides("pre-stop")) return;
    if (const Value& seconds = hook["sleep"]["seconds"])
      filler_.set("pre-stop",
                  seconds.with(std::to_string(integer_of(seconds, 0, limits::duration / 1s)) + "s"));
    else if (const Value& command = hook["exec"]["command"])
      filler_.set_hook(command_of(command), command);
    else if (hook["httpGet"] && port_number(container_, hook["httpGet"]["port"]) == port)
      filler_.set_hook({.get = path_of(path_in(hook["httpGet"]))});
    else
      throw hook.error(
          "only sleep, exec, and httpGet on the tested port can be run. Give --pre-stop in its place");
  }

  const Objects& objects_;
  const Workload& workload_;
  const Value& pod_;
  const Value& container_;
  ScenarioFiller& filler_;
  Environment environment_;
};

}  // namespace

int port_number(const Value& container, const Value& port) {
  if (is_number(port.text)) return port_of(port);
  for (const Value& declared : container["ports"].items)
    if (port && declared["name"].text == port.text && declared["containerPort"])
      return port_of(declared["containerPort"]);
  return 0;
}

void read_kubernetes(const std::vector<Value>& documents, ScenarioFiller& filler) {
  const Objects objects = objects_in(documents);
  Words names;
  std::vector<Workload> workloads;
  for (const Value* object : objects) {
    const Value& pod = pod_of(*object);
    for (const Value& container : pod["spec"]["containers"].items) {
      names.push_back((*object)["metadata"]["name"].text + "/" + container["name"].text);
      workloads.push_back({*object, pod, container});
    }
  }
  KubernetesReader(objects, workloads[filler.pick(names)], filler).read();
}

}  // namespace stopdrill
