#include "drill/readiness.hpp"
#include "history/thresholds.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

/// One entry a port or path, IPv4 before IPv6.
std::vector<Address> distinct(const std::vector<Socket>& sockets) {
  std::vector<Address> found;
  found.reserve(sockets.size());
  for (const Socket& socket : sockets) found.push_back(socket.local);
  const auto key = [](const Address& address) {
    return std::pair(address.port, address.is_unix() ? address.host : "");
  };
  std::ranges::sort(found, {},
                    [&](const Address& address) { return std::pair(key(address), address.family); });
  const auto same = [&](const Address& one, const Address& other) { return key(one) == key(other); };
  found.erase(std::unique(found.begin(), found.end(), same), found.end());
  return found;
}

std::string list_of(const std::vector<Address>& addresses) {
  std::string text;
  for (const Address& address : addresses) text += (text.empty() ? "" : ", ") + address.text();
  return text;
}

/// Nothing shows what it listens on, so it must listen where it was told to.
Listener await_connection(Lifetime& life, Instance& instance, const std::string& path,
                          const std::string& wanted) {
  const Address listener =
      path.empty() ? Address{.host = "0.0.0.0", .port = instance.port()} : Address::unix_path(path);
  const Duration timeout = life.scenario.start_timeout;
  const bool accepted = life.loop.within(
      timeout, [&] { return instance.ending() || instance.accepts(listener); }, 10ms);
  life.check_alive(instance);
  if (!accepted)
    throw cannot_run("the target did not listen on " + wanted + " within " + show(timeout) +
                         ". Its sockets cannot be seen from here, so if it listens elsewhere, say where with "
                         "--port or --unix-socket",
                     instance.log().tail());
  return {listener, instance.reach(listener)};
}

}  // namespace

Listener find_listener(Lifetime& life, Environment& environment, Instance& instance) {
  const Scenario& scenario = life.scenario;
  const std::string path = environment.fill(scenario.unix_socket);
  const bool named = scenario.target.port || !path.empty();
  const std::string wanted = path.empty() ? "port " + std::to_string(instance.port()) : path;
  const auto is_wanted = [&](const Address& address) {
    if (path.empty()) return !address.is_unix() && address.port == instance.port();
    return address.is_unix() && (Socket{address}.is_bound_to(path) || instance.reach(address).host == path);
  };
  const bool told = std::ranges::any_of(scenario.target.command,
                                        [](auto& word) { return word.find("{port}") != word.npos; });
  const Duration patience = life.context.ignores_port ? 0ms
                            : told                    ? threshold::stray_listener
                                                      : threshold::lone_listener;

  life.context.waiting("the target to listen on " + wanted);
  Sockets* const sockets = instance.sockets();
  if (!sockets) return await_connection(life, instance, path, wanted);
  const Instant began = Clock::now();
  Instant changed = began;
  Instant next_scan = began;
  std::vector<Address> open;
  for (;;) {
    const Instant now = Clock::now();
    sockets->refresh();
    // A look at one port costs microseconds; a look through every process's descriptors does not.
    if (now >= next_scan || sockets->listening({.port = instance.port()})) {
      // It would take processor time from the target's start, so it is rare where the cheap look will do.
      const bool expected = path.empty() && !life.context.ignores_port;
      next_scan = now + std::clamp<Clock::duration>((now - began) / 10, expected ? 25ms : 2ms, 50ms);
      if (auto seen = distinct(instance.listeners()); seen != open) {
        open = std::move(seen);
        changed = now;
      }
      if (const auto ours = std::ranges::find_if(open, is_wanted); ours != open.end())
        return {*ours, instance.reach(*ours)};
    }
    const bool timed_out = now - began >= scenario.start_timeout;
    if (!named && open.size() == 1 && (timed_out || now - changed >= patience))
      return {open[0], instance.reach(open[0]), true};
    if (!named && open.size() > 1 && (timed_out || now - changed >= threshold::stray_listener))
      throw cannot_run(
          "the target listens on " + list_of(open) + ". Say which to test with --port or --unix-socket",
          instance.log().tail());
    if (timed_out)
      throw cannot_run(
          "the target did not listen on " + wanted + " within " + show(scenario.start_timeout) +
              (open.empty() ? ". Raise --start-timeout if it is slow; a queue worker needs --enqueue"
                            : ". It listens on " + list_of(open)),
          instance.log().tail());
    life.loop.pass(
        std::chrono::duration_cast<Duration>(std::clamp<Clock::duration>((now - began) / 100, 500us, 10ms)));
    life.check_alive(instance);
  }
}

void check_not_shared(Instance& instance, const Listener& listener) {
  if (!instance.shares_network() || !instance.sockets()) return;
  const auto all = instance.sockets()->listeners();
  const auto ours = instance.listeners();
  for (const Socket& socket : all) {
    const bool same = socket.local == listener.bound || socket.local == listener.address;
    if (same && !socket.local.is_unix() && !std::ranges::count(ours, socket.inode, &Socket::inode))
      throw cannot_run("another process also listens on " + socket.local.text() +
                       ": stop it, or choose another --port");
  }
}

}  // namespace stopdrill
