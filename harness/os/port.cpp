#include "os/port.hpp"

#include <netinet/in.h>
#include <poll.h>

#include <cerrno>
#include <random>

#include "text/error.hpp"

namespace stopdrill {
namespace {

bool is_free(int port) {
  // One dual-stack bind covers both families; a machine without IPv6 refuses the socket.
  const Fd both(::socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!both) return bind_to(open_socket(AF_INET), {AF_INET, "0.0.0.0", port});
  const int off = 0;
  ::setsockopt(both.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  return bind_to(both, {AF_INET6, "::", port});
}

}  // namespace

Fd open_socket(int family) {
  return checked(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "open a socket");
}

bool bind_to(const Fd& socket, const Address& address) {
  const auto raw = address.raw();
  return ::bind(socket.get(), raw.get(), raw.size) == 0;
}

bool connect_to(const Fd& socket, const Address& address) {
  const auto raw = address.raw();
  return ::connect(socket.get(), raw.get(), raw.size) == 0;
}

bool limit_local_ports(int fd, int least, int most) {
  constexpr int ip_local_port_range = 51;
  const auto range = static_cast<std::uint32_t>(most) << 16 | static_cast<std::uint32_t>(least);
  return ::setsockopt(fd, IPPROTO_IP, ip_local_port_range, &range, sizeof range) == 0;
}

Fd listen_on(const Address& address) {
  Fd socket = open_socket(address.family);
  if (!bind_to(socket, address) || ::listen(socket.get(), SOMAXCONN) != 0)
    fail_to("listen on " + address.text());
  return socket;
}

bool accepts_connections(const Address& address) {
  const Fd socket = open_socket(address.family);
  if (connect_to(socket, address)) return true;
  pollfd state{socket.get(), POLLOUT, 0};
  constexpr int milliseconds = 200;
  return errno == EINPROGRESS && ::poll(&state, 1, milliseconds) == 1 && state.revents == POLLOUT;
}

bool can_rebind(const Address& address) {
  const Fd socket = open_socket(address.family);
  const int on = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  return bind_to(socket, address) || errno != EADDRINUSE;
}

Address local_address(const Address& listener) {
  if (!listener.is_wildcard()) return listener;
  static const bool has_ipv6 = read_start("/proc/net/if_inet6").find(" lo\n") != std::string::npos;
  if (listener.family == AF_INET6 && has_ipv6) return {AF_INET6, "::1", listener.port};
  return {.port = listener.port};
}

Port::Port() {
  // Below the ephemeral range, so that no outgoing connection takes the port before the target does.
  std::uniform_int_distribution<int> choose(20000, 29999);
  std::random_device random;
  for (int tries = 0; tries < 1000; ++tries) {
    number_ = choose(random);
    lock_ = open_socket(AF_UNIX);
    if (bind_to(lock_, Address::unix_path("@stopdrill-port-" + std::to_string(number_))) && is_free(number_))
      return;
  }
  throw cannot_run("cannot find a free port between 20000 and 29999");
}

}  // namespace stopdrill
