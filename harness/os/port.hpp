#pragma once

#include "os/address.hpp"
#include "os/fd.hpp"

namespace stopdrill {

/// A non-blocking socket. Running out of descriptors is an Error here, so it is never taken for a refusal.
Fd open_socket(int family);

/// Narrows the ports that `connect` may choose from. False before Linux 6.3.
bool limit_local_ports(int fd, int least, int most);

/// Listens on an address; port 0, or an empty Unix path, lets the kernel choose.
Fd listen_on(const Address& address);

/// Whether something accepts a connection there at once. Nothing is sent. It is for where the kernel does
/// not show listeners.
bool accepts_connections(const Address& address);

/// Whether a server that sets SO_REUSEADDR could bind it. One that did not leaves it blocked for all.
bool can_rebind(const Address& address);

/// A free TCP port, which no other harness on this machine will pick while this object lives.
class Port {
 public:
  Port();
  int number() const { return number_; }

 private:
  int number_ = 0;
  Fd claim_;
};

}  // namespace stopdrill
