#pragma once

#include "os/address.hpp"
#include "os/fd.hpp"

namespace stopdrill {

/// A non-blocking socket. Running out of descriptors is an Error here, so it is never taken for a refusal.
Fd open_socket(int family);
/// These two return false, with errno set, if the call failed or is still in progress.
bool bind_to(const Fd& socket, const Address& address);
bool connect_to(const Fd& socket, const Address& address);

/// Narrows the ports that `connect` may choose from. False before Linux 6.3.
bool limit_local_ports(int fd, int least, int most);

/// Listens on an address; port 0, or an empty Unix path, lets the kernel choose.
Fd listen_on(const Address& address);

/// Whether something accepts a connection there at once. Nothing is sent. Use it when the kernel does
/// not show listeners.
bool accepts_connections(const Address& address);

/// Whether a server that sets SO_REUSEADDR could bind it. If the previous server did not set that option,
/// its connections in TIME_WAIT block the address for every server.
bool can_rebind(const Address& address);

/// Where to connect on this machine for a listener that may be a wildcard.
Address local_address(const Address& listener);

/// A free TCP port, which no other harness on this machine will pick while this object lives.
class Port {
 public:
  Port();
  int number() const { return number_; }

 private:
  int number_ = 0;
  Fd lock_;  ///< Bound to an abstract Unix name that has the number in it.
};

}  // namespace stopdrill
