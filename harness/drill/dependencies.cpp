#include "drill/dependencies.hpp"

#include "target/container_address.hpp"
#include "target/image.hpp"
#include "text/error.hpp"
#include "text/pattern.hpp"
#include "text/placeholders.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

Address parse_address(const Dependency& dependency, const Names& names) {
  std::string text = fill_placeholders(dependency.address, [&](std::string_view name) {
    const auto found = names.find(name);
    return found == names.end() ? std::nullopt : std::optional(found->second);
  });
  const auto colon = text.rfind(':');
  const int port = colon == text.npos ? 0 : std::atoi(text.c_str() + colon + 1);
  if (port < 1 || port > 65535)
    throw cannot_run("the dependency " + dependency.name + " needs HOST:PORT, not '" + text + "'");
  text.erase(colon);
  std::erase_if(text, [](char c) { return c == '[' || c == ']'; });
  return Address::resolve(text, port);
}

}  // namespace

Dependencies::Dependencies(Loop& loop, Recorder& recorder, const Guardian& guardian, const Scenario& scenario,
                           const Waiting& waiting)
    : loop_(loop), recorder_(recorder), guardian_(guardian), scenario_(scenario) {
  for (const Service& service : scenario.services) {
    waiting("the service " + service.name + " to be ready");
    const Address address = start(service);
    name_address(outside_, service.name, address);
    // A container cannot reach this machine's loopback, so a relay on its network's gateway stands in.
    const bool bridged = !scenario.target.image.empty() && address.is_loopback();
    name_address(inside_, service.name,
                 bridged ? relay_for_target(bridges_, service.name, address) : address);
  }
  for (const Dependency& dependency : scenario.dependencies) {
    const Address upstream = parse_address(dependency, outside_);
    name_address(inside_, dependency.name, relay_for_target(dependencies_, dependency.name, upstream));
    name_address(outside_, dependency.name, upstream);
  }
}

Dependencies::~Dependencies() {
  while (!companions_.empty()) companions_.pop_back();
}

Address Dependencies::relay_for_target(std::list<Relay>& relays, const std::string& name,
                                       const Address& upstream) {
  const Program& target = scenario_.target;
  const std::string host = target.image.empty() ? "127.0.0.1" : gateway_of(target.network);
  // Every container on the network can reach its gateway, and a loopback service may trust whoever connects.
  return relays.emplace_back(loop_, recorder_, name, host, upstream, ContainerAddress::is_ours).address();
}

Address Dependencies::start(const Service& service) {
  const std::string what = "the service " + service.name;
  Companion& companion = companions_.emplace_back(Companion{
      service, std::make_unique<Environment>(loop_, guardian_, service.program, outside_, outside_)});
  companion.place->prepare(scenario_.start_timeout);
  companion.instance = companion.place->start(true);
  Instance& instance = *companion.instance;

  const auto logged = std::make_shared<bool>(false);
  if (!service.ready_log.empty())
    instance.log().on_line = [logged, pattern = Pattern(service.ready_log)](const Log::Line& line) {
      *logged = *logged || pattern.find(printable(line.text));
    };
  Address listener{.host = service.program.image.empty() ? "127.0.0.1" : "0.0.0.0", .port = instance.port()};
  const auto is_ready = [&] {
    if (!service.ready_log.empty()) return *logged;
    if (!instance.sockets()) return instance.accepts(listener);
    for (const Socket& socket : instance.listeners())
      if (socket.local.port == instance.port()) {
        // A client that is given `{NAME.host}` should not have to bracket it.
        if (!socket.local.is_wildcard()) listener = socket.local;
        return true;
      }
    return false;
  };
  if (!loop_.within(
          scenario_.start_timeout, [&] { return instance.ending() || is_ready(); }, 10ms))
    throw cannot_run(
        what +
            (service.ready_log.empty() ? " did not listen on port " + std::to_string(instance.port())
                                       : " logged no line that matches '" + service.ready_log + "'") +
            " within " + show(scenario_.start_timeout),
        instance.log().tail());
  check();
  return instance.reach(listener);
}

std::unique_ptr<Environment> Dependencies::new_place() const {
  Program target = scenario_.target;
  target.init |= platform_named(scenario_.platform).has_init;
  return std::make_unique<Environment>(loop_, guardian_, target, outside_, inside_);
}

bool Dependencies::is_broken() const {
  return std::ranges::any_of(companions_,
                             [](const Companion& one) { return one.instance->ending().has_value(); }) ||
         std::ranges::any_of(dependencies_, &Relay::was_refused);
}

void Dependencies::check() const {
  for (const Companion& companion : companions_)
    if (const auto& ending = companion.instance->ending())
      throw cannot_run(
          "the service " + companion.service.name + " " + describe(ending->exit) + " while it was needed",
          companion.instance->log().tail());
  for (const Relay& relay : dependencies_)
    if (relay.was_refused())
      throw cannot_run("the dependency " + relay.name() + " refuses connections at " +
                       outside_.at(relay.name()));
}

}  // namespace stopdrill
