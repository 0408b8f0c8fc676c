#include "drill/dependencies.hpp"

#include "target/container_address.hpp"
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

Dependencies::Dependencies(Loop& loop, Recorder& recorder, const DrillContext& context)
    : loop_(loop), recorder_(recorder), context_(context) {
  for (const Service& service : context.scenario.services) {
    context.waiting("the service " + service.name + " to be ready");
    const Address address = start(service);
    name_address(outside_, service.name, address);
    // A container cannot reach this machine's loopback, so a relay on its network's gateway stands in.
    const bool bridged = context.target.offers().isolation && address.is_loopback();
    name_address(inside_, service.name,
                 bridged ? relay_for_target(bridges_, service.name, address) : address);
  }
  for (const Dependency& dependency : context.scenario.dependencies) {
    const Address upstream = parse_address(dependency, outside_);
    name_address(inside_, dependency.name, relay_for_target(relays_, dependency.name, upstream));
    name_address(outside_, dependency.name, upstream);
  }
}

Address Dependencies::relay_for_target(std::list<Relay>& relays, const std::string& name,
                                       const Address& upstream) {
  // Every container on the network can reach its gateway, and a loopback service may trust whoever connects.
  return relays
      .emplace_back(loop_, recorder_, name, context_.target.host_address(), upstream,
                    ContainerAddress::is_ours)
      .address();
}

Address Dependencies::start(const Service& service) {
  const std::string what = "the service " + service.name;
  RunningService& running = services_.emplace_back(RunningService{service, Target::of(service.program)});
  running.environment =
      std::make_unique<Environment>(loop_, context_.guardian, *running.target, outside_, outside_);
  running.environment->run_before(context_.scenario.start_timeout);
  Log::Reader reader;
  if (!service.ready_log.empty())
    reader = [&running, pattern = Pattern(service.ready_log)](const Log::Line& line) {
      running.logged_ready = running.logged_ready || pattern.find(printable(line.text));
    };
  running.instance = running.environment->start(true, reader);
  Instance& instance = *running.instance;

  Address listener{.host = running.target->offers().isolation ? "0.0.0.0" : "127.0.0.1",
                   .port = instance.port()};
  const auto is_ready = [&] {
    if (!service.ready_log.empty()) return running.logged_ready;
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
          context_.scenario.start_timeout, [&] { return instance.ending() || is_ready(); }, 10ms))
    throw cannot_run(
        what +
            (service.ready_log.empty() ? " did not listen on port " + std::to_string(instance.port())
                                       : " logged no line that matches '" + service.ready_log + "'") +
            " within " + show(context_.scenario.start_timeout),
        instance.log().tail());
  check();
  return instance.reach(listener);
}

bool Dependencies::is_broken() const {
  return std::ranges::any_of(services_,
                             [](const RunningService& one) { return one.instance->ending().has_value(); }) ||
         std::ranges::any_of(relays_, &Relay::was_refused);
}

void Dependencies::check() const {
  for (const RunningService& running : services_)
    if (const auto& ending = running.instance->ending())
      throw cannot_run(
          "the service " + running.service.name + " " + describe(ending->exit) + " while it was needed",
          running.instance->log().tail());
  for (const Relay& relay : relays_)
    if (relay.was_refused())
      throw cannot_run("the dependency " + relay.name() + " refuses connections at " +
                       outside_.at(relay.name()));
}

}  // namespace stopdrill
