#include "target/image.hpp"

#include <nlohmann/json.hpp>

#include "target/engine.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {
using nlohmann::json;

/// A name goes into a URL's path, where it must stay a name.
const std::string& plain(const std::string& name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) || std::strchr("._-/:@", c); };
  if (!std::ranges::all_of(name, allowed) || name.find("..") != std::string::npos)
    throw cannot_run("'" + name + "' is not a name that Docker accepts");
  return name;
}

}  // namespace

Image Image::inspect(const std::string& name) {
  const Engine::Reply reply = Engine::current().call("GET", "/images/" + plain(name) + "/json");
  if (reply.status == 404)
    throw cannot_run("the Docker engine has no image '" + name + "': build it, or run `docker pull " + name +
                     "`");
  if (reply.status != 200) throw cannot_run("cannot inspect the image '" + name + "': " + reply.message());

  json config = json::parse(reply.body)["Config"];
  Image image;
  if (config["StopSignal"].is_string())
    image.stop_signal = parse_signal(config["StopSignal"].get<std::string>());
  if (const json& exposed = config["ExposedPorts"]; exposed.size() == 1)
    image.port = std::atoi(exposed.begin().key().c_str());
  for (const json& entry : config["Env"])
    if (const auto text = entry.get<std::string>(); text.starts_with("PORT=") && std::atoi(&text[5]) > 0)
      image.port = std::atoi(&text[5]);
  return image;
}

std::string container_spec(const Program& program, const std::string& publish_on) {
  json spec{{"Image", program.image}, {"Labels", {{"stopdrill", "1"}}}, {"AttachStdout", true},
            {"AttachStderr", true},   {"User", program.user},           {"WorkingDir", program.workdir}};
  if (!program.command.empty()) spec["Cmd"] = program.command;
  if (!program.entrypoint.empty()) spec["Entrypoint"] = program.entrypoint;
  for (const auto& [name, value] : program.env)
    spec["Env"].push_back(std::string(name).append("=").append(value));

  json& host = spec["HostConfig"];
  // We read the output as it comes; an endless one must not fill the engine's disk.
  host = {{"Init", program.init}, {"Binds", program.volumes}, {"LogConfig", {{"Type", "none"}}}};
  if (!program.network.empty()) host["NetworkMode"] = program.network;
  if (!publish_on.empty() && program.port) {
    const std::string port = std::to_string(*program.port) + "/tcp";
    spec["ExposedPorts"][port] = json::object();
    host["PortBindings"][port].push_back({{"HostIp", publish_on}, {"HostPort", ""}});
  }
  return spec.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string gateway_of(const std::string& network) {
  if (network == "host") return "127.0.0.1";
  if (!Engine::current().is_local())
    throw cannot_run(
        "a container on a remote or rootless engine cannot reach this machine's services and "
        "dependencies: run the target as a process, or use a local engine");
  const std::string name = network.empty() ? "bridge" : network;
  json found = Engine::current().ask("inspect the network " + name, "GET", "/networks/" + plain(name));
  for (const json& range : found["IPAM"]["Config"]) {
    if (range.contains("Gateway")) return range["Gateway"];
    // The default bridge may leave it out; it is then the subnet's first address.
    if (const std::string subnet = range.value("Subnet", ""); subnet.find(".0/") != std::string::npos)
      return subnet.substr(0, subnet.find(".0/")) + ".1";
  }
  throw cannot_run("the network " + name + " has no gateway, so its containers cannot reach this machine");
}

}  // namespace stopdrill
