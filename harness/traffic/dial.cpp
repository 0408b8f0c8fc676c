#include "traffic/dial.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "os/port.hpp"

namespace stopdrill {
namespace {

/// Up to twice this many connections wait for their request. Together with the unread requests they fit a
/// backlog of 511, the default of Node and nginx.
constexpr int batch = 120;

void set_option(int fd, int level, int name, int value) {
  ::setsockopt(fd, level, name, &value, sizeof value);
}

}  // namespace

void tune(int fd, Tuning tuning) {
  set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
  if (tuning == Tuning::small_window) {
    set_option(fd, IPPROTO_TCP, TCP_MAXSEG, 1400);
    set_option(fd, SOL_SOCKET, SO_RCVBUF, 8192);
  } else if (tuning == Tuning::bulk) {
    // Given any range, the kernel tries odd ports too, which spares a long search past 14,000.
    limit_local_ports(fd, 0, 65535);
    // The request then carries the handshake's last acknowledgement, which saves a packet.
    set_option(fd, IPPROTO_TCP, TCP_QUICKACK, 0);
  }
}

void widen_window(int fd) {
  set_option(fd, SOL_SOCKET, SO_RCVBUF, 1 << 20);
  set_option(fd, IPPROTO_TCP, TCP_WINDOW_CLAMP, 1 << 20);
}

PendingSocket dial(const Address& address, Tuning tuning) {
  Fd socket = open_socket(address.family);
  tune(socket.get(), tuning);
  const auto raw = address.raw();
  const bool refused = ::connect(socket.get(), raw.get(), raw.size) != 0 && errno != EINPROGRESS;
  if (refused && errno == EADDRNOTAVAIL) fail_to("find a free local port");
  return {std::move(socket), refused};
}

PendingSocket BulkDialer::next(int more_to_follow) {
  if (ready_.empty() && coming_.valid()) ready_ = coming_.get();
  if (ready_.empty()) ready_.push_back(dial(address_, Tuning::bulk));
  PendingSocket first = std::move(ready_.front());
  ready_.pop_front();

  // With both policies, the work is done in `get` if the process limit allows no thread.
  if (const int count = std::min(batch, more_to_follow - static_cast<int>(ready_.size()));
      count > 0 && !coming_.valid())
    coming_ = std::async(std::launch::async | std::launch::deferred, [this, count] {
      std::deque<PendingSocket> made;
      while (std::ssize(made) < count) made.push_back(dial(address_, Tuning::bulk));
      return made;
    });
  return first;
}

}  // namespace stopdrill
