#include "os/sockets.hpp"

#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/ioctl.h>

namespace stopdrill {

bool Socket::is_bound_to(std::string_view path) const {
  std::string_view bound = local.host;
  if (bound.starts_with("./")) bound.remove_prefix(1);
  return local.is_unix() && !bound.empty() && path.ends_with(bound);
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
