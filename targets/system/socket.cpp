#include "system/socket.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <limits>
#include <memory>

#include "system/log.hpp"

namespace stopdrill::target {
namespace {

/// The kernel lowers this to net.core.somaxconn.
constexpr int backlog = std::numeric_limits<int>::max();

[[noreturn]] void fail_with(int error, const std::string& what) {
  errno = error;
  fail_to(what);
}

template <class Value>
void set_option(int socket, int level, int name, Value value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

/// Tries each address of the host until `use` succeeds with one.
template <class Use>
Fd open_tcp(const std::string& host, const std::string& port, const std::string& what, Use use) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const std::string name = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  if (const int error = getaddrinfo(name.c_str(), port.c_str(), &hints, &first))
    throw std::runtime_error(fmt::format("cannot {} {}:{}: {}", what, host, port, gai_strerror(error)));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);

  int error = 0;
  for (const addrinfo* address = first; address != nullptr; address = address->ai_next) {
    Fd tcp(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    set_option(tcp.get(), IPPROTO_TCP, TCP_NODELAY, 1);  // Accepted connections inherit it.
    if (tcp && use(tcp.get(), *address)) return tcp;
    error = errno;
  }
  fail_with(error, fmt::format("{} {}:{}", what, host, port));
}

Fd listen_on_tcp(const std::string& host, int port) {
  Fd listener = open_tcp(host, std::to_string(port), "listen on", [](int tcp, const addrinfo& at) {
    set_option(tcp, SOL_SOCKET, SO_REUSEADDR, 1);
    return bind(tcp, at.ai_addr, at.ai_addrlen) == 0 && listen(tcp, backlog) == 0;
  });
  sockaddr_in6 bound{};  // The port is at the same offset in an IPv4 address.
  socklen_t size = sizeof bound;
  getsockname(listener.get(), reinterpret_cast<sockaddr*>(&bound), &size);
  log("listening on {}:{}", host, ntohs(bound.sin6_port));
  return listener;
}

Fd listen_on_path(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) fail_with(ENAMETOOLONG, "listen on " + path);
  path.copy(address.sun_path, path.size());
  const auto* name = reinterpret_cast<const sockaddr*>(&address);

  // The file outlives its server. It may be replaced only if nobody answers on it.
  const Fd probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (connect(probe.get(), name, sizeof address) != 0 && errno == ECONNREFUSED &&
      std::filesystem::is_socket(path))
    std::filesystem::remove(path);

  Fd listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (bind(listener.get(), name, sizeof address) != 0 || listen(listener.get(), backlog) != 0)
    fail_to("listen on " + path);
  log("listening on {}", path);
  return listener;
}

Fd inherit_listener(int fd) {
  int listening = 0;
  socklen_t size = sizeof listening;
  if (getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) != 0 || listening == 0)
    throw std::runtime_error(fmt::format("descriptor {} is not a listening socket", fd));
  log("process {} is listening on its parent's socket", getpid());
  return Fd(fd);
}

}  // namespace

Fd open_listener(const Options& options) {
  Fd listener = options.listen_fd             ? inherit_listener(*options.listen_fd)
                : options.unix_socket.empty() ? listen_on_tcp(options.host, options.port)
                                              : listen_on_path(options.unix_socket);
  fcntl(listener.get(), F_SETFL, O_NONBLOCK);
  fcntl(listener.get(), F_SETFD, FD_CLOEXEC);  // A stray copy in a child would keep the port open.
  return listener;
}

Fd connect_to(const std::string& address) {
  const auto colon = address.rfind(':');
  return open_tcp(address.substr(0, colon), address.substr(colon + 1), "connect to",
                  [](int tcp, const addrinfo& at) {
                    for (const int name : {SO_RCVTIMEO, SO_SNDTIMEO})
                      set_option(tcp, SOL_SOCKET, name, timeval{.tv_sec = 10});
                    return connect(tcp, at.ai_addr, at.ai_addrlen) == 0;
                  });
}

// A call on a socket with a time limit is not restarted after a signal, even under SA_RESTART.
void send_all(const Fd& socket, std::string_view bytes, const std::string& peer) {
  while (!bytes.empty()) {
    const auto sent = TEMP_FAILURE_RETRY(send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) fail_with(errno == EAGAIN ? ETIMEDOUT : errno, "write to " + peer);
    bytes.remove_prefix(sent);
  }
}

std::string receive_some(const Fd& socket, const std::string& peer) {
  std::array<char, 4096> bytes{};
  const auto size = TEMP_FAILURE_RETRY(recv(socket.get(), bytes.data(), bytes.size(), 0));
  if (size < 0) fail_with(errno == EAGAIN ? ETIMEDOUT : errno, "read from " + peer);
  if (size == 0) throw std::runtime_error(peer + " closed the connection");
  return {bytes.data(), static_cast<std::size_t>(size)};
}

}  // namespace stopdrill::target
