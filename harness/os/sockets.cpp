#include "os/sockets.hpp"

#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "os/port.hpp"

namespace stopdrill {

bool Socket::is_bound_to(std::string_view path) const {
  std::string_view bound = local.host;
  if (bound.starts_with("./")) bound.remove_prefix(1);
  return local.is_unix() && !bound.empty() && path.ends_with(bound);
}

void Sockets::clear_time_wait(int port) {
  refresh();
  for (const Socket& old : in_time_wait(port)) {
    if (!old.local.is_loopback()) continue;
    // It answers a SYN from its old peer with a stale ACK. The reset that follows ends it (RFC 1337).
    const Fd peer = open_socket(old.local.family);
    // Unlike a range of one port, `bind` fails if any other connection uses that port.
    if (limit_local_ports(peer.get(), old.peer_port, old.peer_port) ||
        bind_to(peer, {old.local.family, old.local.host, old.peer_port}))
      connect_to(peer, old.local);
  }
}

bool Sockets::has_read(int fd, const Address& server) {
  // For TCP this counts bytes not yet acknowledged; for Unix, bytes not yet read.
  int outstanding = 0;
  if (::ioctl(fd, SIOCOUTQ, &outstanding) != 0) return false;
  if (server.is_unix()) {
    // A close discards the queue too.
    pollfd state{fd, POLLRDHUP, 0};
    return outstanding == 0 && ::poll(&state, 1, 0) == 0;
  }

  const auto server_end = connection(server, Address::near_end(fd));
  if (!server_end || !server_end->consumed()) return false;
  if (outstanding == 0) return true;

  // The acknowledgement may be delayed by 40 ms, so compare the counts instead.
  tcp_info info{};
  socklen_t size = sizeof info;
  ::getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_notsent_bytes == 0 &&
         server_end->received == info.tcpi_bytes_sent - info.tcpi_bytes_retrans;
}

}  // namespace stopdrill
