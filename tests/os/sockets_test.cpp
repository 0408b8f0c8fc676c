#include "os/sockets.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>

#include "os/folder.hpp"
#include "os/loop.hpp"
#include "os/port.hpp"
#include "os/processes.hpp"
#include "support/catch.hpp"
#include "support/needs.hpp"

namespace stopdrill {
namespace {

void await(const Fd& fd, short events) {
  pollfd state{fd.get(), events, 0};
  REQUIRE(::poll(&state, 1, 30'000) == 1);
}

/// Takes one connection through its life, as sock_diag and as /proc show it.
void follow_connection(const Address& bound, const std::string& dialled) {
  const bool from_proc = GENERATE(false, true);
  CAPTURE(from_proc, bound.text());
  const auto source = from_proc ? Sockets::from_proc(0) : Sockets::of();
  const auto look = [&]() -> Sockets& {
    source->refresh();
    return *source;
  };

  Fd listener = listen_on(bound);
  const Address local = Address::near_end(listener.get());
  const Address server = local.is_unix() ? local : Address::resolve(dialled, local.port);
  CHECK(look().listening(server));
  const auto listeners = look().listeners();
  const auto ours = std::ranges::find(listeners, local, &Socket::local);
  REQUIRE(ours != listeners.end());
  CHECK(sockets_of({::getpid()}).value().contains(ours->inode));

  const Fd client = open_socket(server.family);
  const Address::Raw raw = server.raw();
  REQUIRE((::connect(client.get(), raw.get(), raw.size) == 0 || errno == EINPROGRESS));
  await(client, POLLOUT);
  REQUIRE(::write(client.get(), "ping", 4) == 4);
  CHECK_FALSE(look().has_read(client.get(), server));

  await(listener, POLLIN);
  const Fd accepted(::accept(listener.get(), nullptr, nullptr));
  await(accepted, POLLIN);
  std::array<char, 2> half{};
  for (int i = 0; i < 2; ++i) {
    CHECK_FALSE(look().has_read(client.get(), server));
    REQUIRE(::read(accepted.get(), half.data(), half.size()) == 2);
  }
  CHECK(Loop().within(30s, [&] { return look().has_read(client.get(), server); }));

  if (!server.is_unix()) {
    CHECK(look().connections(server).size() == 1);
    // The kernel answers a question about an unknown connection with the listener.
    CHECK_FALSE(look().connection(server, {server.family, server.host, 1}));
  }
  listener = Fd();
  CHECK_FALSE(look().listening(server));
}

TEST_CASE("a request is read only once the server has taken all of it, over IPv4") {
  follow_connection({}, "127.0.0.1");
}

TEST_CASE("a request is read only once the server has taken all of it, over IPv6") {
  NEEDS("can:grep -q ' lo$' /proc/net/if_inet6");
  follow_connection({AF_INET6, "::1"}, "::1");
}

TEST_CASE("a request is read only once the server has taken all of it, on a dual-stack listener") {
  NEEDS("can:grep -q ' lo$' /proc/net/if_inet6");
  follow_connection({AF_INET6, "::"}, "127.0.0.1");
}

TEST_CASE("a request is read only once the server has taken all of it, on a Unix socket") {
  follow_connection(Address::unix_path("@os-test-" + random_name()), "");
}

TEST_CASE("a question that the kernel rejects does not read as a closed listener") {
  CHECK_THROWS_WITH(Sockets::of()->listening({.family = AF_MAX, .port = 80}),
                    Catch::Matchers::Contains("socket table"));
}

TEST_CASE("a listener can be found by connecting to it") {
  Fd listener = listen_on(GENERATE(Address{}, Address::unix_path("@os-test-" + random_name())));
  const Address address = Address::near_end(listener.get());
  CHECK(accepts_connections(address));
  listener = Fd();
  CHECK_FALSE(accepts_connections(address));
}

}  // namespace
}  // namespace stopdrill
