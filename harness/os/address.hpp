#pragma once

#include <sys/socket.h>

#include <string>

namespace stopdrill {

/// Where a stream socket is: IPv4, IPv6 or Unix.
struct Address {
  int family = AF_INET;
  std::string host = "127.0.0.1";  ///< Numeric; for Unix the path, or `@name` if abstract.
  int port = 0;

  bool operator==(const Address&) const = default;

  static Address unix_path(std::string path) { return {AF_UNIX, std::move(path), 0}; }
  /// Looks a name up, preferring IPv4. Throws if it is unknown.
  static Address resolve(const std::string& host, int port);
  static Address from(const sockaddr_storage& raw, socklen_t size);
  static Address near_end(int fd);

  bool is_unix() const { return family == AF_UNIX; }
  bool is_wildcard() const { return host == "0.0.0.0" || host == "::"; }
  bool is_loopback() const { return host.starts_with("127.") || host == "::1"; }

  /// `127.0.0.1:80`, `[::1]:80` or `unix:/path`.
  std::string text() const;

  struct Raw {
    sockaddr_storage storage{};
    socklen_t size = 0;
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  };
  Raw raw() const;
};

/// An IPv4-mapped address comes back as plain IPv4.
Address ip_address(int family, const void* bytes, int port);

}  // namespace stopdrill
