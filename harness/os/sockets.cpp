#include "os/sockets.hpp"

#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <tuple>

#include "os/port.hpp"

namespace stopdrill {

bool Socket::is_bound_to(std::string_view path) const {
  std::string_view bound = local.host;
  if (bound.starts_with("./")) bound.remove_prefix(1);
  return local.is_unix() && !bound.empty() && path.ends_with(bound);
}

void Sockets::clear_time_wait(int port) {
  refresh();
  for (const Socket& remnant : remains(port)) {
    if (!remnant.local.is_loopback()) continue;
    // It answers a SYN from its old peer with a stale ACK, and the reset that this provokes ends it (RFC
    // 1337).
    const Fd peer = open_socket(remnant.local.family);
    const auto from = Address{remnant.local.family, remnant.local.host, remnant.peer_port}.raw();
    const auto to = remnant.local.raw();
    // Unlike a range of one, `bind` fails if any other connection uses that port.
    if (limit_local_ports(peer.get(), remnant.peer_port, remnant.peer_port) ||
        ::bind(peer.get(), from.get(), from.size) == 0)
      std::ignore = ::connect(peer.get(), to.get(), to.size);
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

  const auto far = connection(server, Address::near_end(fd));
  if (!far || !far->consumed()) return false;
  if (outstanding == 0) return true;

  // The acknowledgement may be delayed by 40 ms, so compare the counts instead.
  tcp_info info{};
  socklen_t size = sizeof info;
  ::getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_notsent_bytes == 0 && far->received == info.tcpi_bytes_sent - info.tcpi_bytes_retrans;
}

}  // namespace stopdrill
