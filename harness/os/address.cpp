#include "os/address.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>

#include "text/error.hpp"

namespace stopdrill {

Address ip_address(int family, const void* bytes, int port) {
  if (family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(static_cast<const in6_addr*>(bytes)))
    return ip_address(AF_INET, static_cast<const char*>(bytes) + 12, port);
  std::array<char, INET6_ADDRSTRLEN> text{};
  ::inet_ntop(family, bytes, text.data(), text.size());
  return {family, text.data(), port};
}

Address Address::from(const sockaddr_storage& raw, socklen_t size) {
  if (raw.ss_family == AF_INET) {
    const auto& in = reinterpret_cast<const sockaddr_in&>(raw);
    return ip_address(AF_INET, &in.sin_addr, ntohs(in.sin_port));
  }
  if (raw.ss_family == AF_INET6) {
    const auto& in = reinterpret_cast<const sockaddr_in6&>(raw);
    return ip_address(AF_INET6, &in.sin6_addr, ntohs(in.sin6_port));
  }
  const char* path = reinterpret_cast<const sockaddr_un&>(raw).sun_path;
  const std::size_t length = std::max<std::size_t>(size, sizeof(sa_family_t) + 1) - sizeof(sa_family_t);
  return unix_path(*path ? std::string(path, ::strnlen(path, length))
                         : "@" + std::string(path + 1, length - 1));
}

Address Address::near_end(int fd) {
  sockaddr_storage raw{};
  socklen_t size = sizeof raw;
  ::getsockname(fd, reinterpret_cast<sockaddr*>(&raw), &size);
  return from(raw, size);
}

Address Address::resolve(const std::string& host, int port) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first))
    throw cannot_run("cannot find the host '" + host + "': " + ::gai_strerror(error));
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(first, ::freeaddrinfo);
  const addrinfo* chosen = first;
  while (chosen->ai_family != AF_INET && chosen->ai_next) chosen = chosen->ai_next;
  sockaddr_storage raw{};
  std::memcpy(&raw, chosen->ai_addr, chosen->ai_addrlen);
  return from(raw, chosen->ai_addrlen);
}

std::string Address::text() const {
  if (is_unix()) return "unix:" + host;
  return (family == AF_INET6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

Address::Raw Address::raw() const {
  Raw raw;
  raw.storage.ss_family = static_cast<sa_family_t>(family);
  if (family == AF_INET) {
    auto& in = reinterpret_cast<sockaddr_in&>(raw.storage);
    in.sin_port = htons(static_cast<std::uint16_t>(port));
    ::inet_pton(family, host.c_str(), &in.sin_addr);
    raw.size = sizeof in;
  } else if (family == AF_INET6) {
    auto& in = reinterpret_cast<sockaddr_in6&>(raw.storage);
    in.sin6_port = htons(static_cast<std::uint16_t>(port));
    ::inet_pton(family, host.c_str(), &in.sin6_addr);
    raw.size = sizeof in;
  } else {
    auto& un = reinterpret_cast<sockaddr_un&>(raw.storage);
    if (host.size() >= sizeof un.sun_path) throw cannot_run("a Unix socket's path is too long: " + host);
    host.copy(un.sun_path, host.size());
    if (host.starts_with('@')) un.sun_path[0] = '\0';
    raw.size = static_cast<socklen_t>(sizeof(sa_family_t) + host.size());
  }
  return raw;
}

}  // namespace stopdrill
