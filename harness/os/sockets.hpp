#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "os/address.hpp"

namespace stopdrill {

/// A socket as the kernel shows it.
struct Socket {
  Address local;
  int peer_port = 0;
  std::uint64_t inode = 0;  ///< 0 while a connection waits in the backlog.
  std::uint32_t unread = 0;
  std::uint32_t unsent = 0;
  std::optional<std::uint64_t> received;  ///< Bytes since it was opened. /proc does not show this.
  std::optional<std::uint32_t> segments;  ///< The TCP segments that carried those bytes.

  /// Whether its owner has been sent something and has read it all.
  bool consumed() const { return inode != 0 && unread == 0 && received != 0U; }

  /// The kernel keeps a Unix path as it was bound: perhaps relative, or inside a container.
  bool is_bound_to(std::string_view path) const;
};

/// The stream sockets of one network namespace.
class Sockets {
 public:
  /// Those of a process's namespace, or of ours for 0. Asks sock_diag where it can, else /proc.
  static std::unique_ptr<Sockets> of(int pid = 0);
  static std::unique_ptr<Sockets> from_proc(int pid);
  virtual ~Sockets() = default;

  /// Whether this kernel shows its listeners, and what each connection has yet to read. gVisor does not.
  static bool give_evidence();

  /// Drops any snapshot, so that the next answers are current.
  virtual void refresh() {}

  /// TCP and Unix.
  virtual std::vector<Socket> listeners() = 0;
  /// Whether a connection to this address would find a listener.
  virtual bool listening(const Address& address) = 0;
  /// The server's ends of the open connections to an address.
  virtual std::vector<Socket> connections(const Address& server) = 0;
  /// The server's end of one open TCP connection.
  virtual std::optional<Socket> connection(const Address& server, const Address& client) = 0;

  /// `port` is the local one.
  virtual std::vector<Socket> in_time_wait(int port) = 0;

  /// Whether the server has read all that was written to `fd`, our connection to it.
  bool has_read(int fd, const Address& server);
  /// Ends the loopback connections in TIME_WAIT on a port whose listener has gone. For a minute they would
  /// keep a server without SO_REUSEADDR from binding it again.
  void clear_time_wait(int port);

 private:
  static bool proc_gives_evidence();
};

}  // namespace stopdrill
