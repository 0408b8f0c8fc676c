#include "target/target.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "target/engine.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {
using nlohmann::json;

/// A command on this machine.
class CommandTarget : public Target {
 public:
  explicit CommandTarget(const Program& program) : Target(program) {}

  std::unique_ptr<Instance> start(const Instance::Setup& setup) const override { return start_child(setup); }
};

/// A name goes into a URL's path, so it must not be able to change that path.
const std::string& checked_name(const std::string& name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) || std::strchr("._-/:@", c); };
  if (!std::ranges::all_of(name, allowed) || name.find("..") != std::string::npos)
    throw cannot_run("'" + name + "' is not a name that Docker accepts");
  return name;
}

/// An image of the Docker engine. Each instance is a container.
class ImageTarget : public Target {
 public:
  explicit ImageTarget(const Program& program) : Target(program) {
    const std::string& name = program.image;
    const Engine::Reply reply = Engine::current().call("GET", "/images/" + checked_name(name) + "/json");
    if (reply.status == 404)
      throw cannot_run("the Docker engine has no image '" + name + "': build it, or run `docker pull " +
                       name + "`");
    if (reply.status != 200) throw cannot_run("cannot inspect the image '" + name + "': " + reply.message());

    json config = json::parse(reply.body)["Config"];
    if (config["StopSignal"].is_string())
      stop_signal_ = parse_signal(config["StopSignal"].get<std::string>()).value_or(Signal::term);

    // A container has ports of its own, so it may keep the one that it expects.
    if (program.port || program.shares_network()) return;
    const auto prefer = [&](const std::string& text) {
      if (const int port = std::atoi(text.c_str()); port > 0) program_.port = port;
    };
    if (const json& exposed = config["ExposedPorts"]; exposed.size() == 1) prefer(exposed.begin().key());
    for (const json& entry : config["Env"])
      if (const auto text = entry.get<std::string>(); text.starts_with("PORT=")) prefer(text.substr(5));
    for (const Variable& variable : program.env)
      if (variable.name == "PORT") prefer(variable.value);
  }

  Offers offers() const override {
    const bool local = Engine::current().is_local();
    return {.sockets = local, .processes = local, .isolation = true};
  }

  Signal stop_signal(const Platform& platform) const override {
    return platform.image_signal ? stop_signal_ : platform.signal;
  }

  std::unique_ptr<Instance> start(const Instance::Setup& setup) const override {
    return start_container(setup);
  }

  std::string host_address() const override {
    const std::string& network = program_.network;
    if (network == "host") return "127.0.0.1";
    if (!Engine::current().is_local())
      throw cannot_run(
          "a container on a remote or rootless engine cannot reach this machine's services and "
          "dependencies: run the target as a process, or use a local engine");
    const std::string name = network.empty() ? "bridge" : network;
    json found = Engine::current()
                     .call("GET", "/networks/" + checked_name(name))
                     .require("inspect the network " + name);
    for (const json& range : found["IPAM"]["Config"]) {
      if (range.contains("Gateway")) return range["Gateway"];
      // The default bridge may leave it out; it is then the subnet's first address.
      if (const std::string subnet = range.value("Subnet", ""); subnet.find(".0/") != std::string::npos)
        return subnet.substr(0, subnet.find(".0/")) + ".1";
    }
    throw cannot_run("the network " + name + " has no gateway, so its containers cannot reach this machine");
  }

 private:
  Signal stop_signal_ = Signal::term;
};

}  // namespace

std::unique_ptr<Target> Target::of(const Program& program) {
  if (program.image.empty()) return std::make_unique<CommandTarget>(program);
  return std::make_unique<ImageTarget>(program);
}

}  // namespace stopdrill
