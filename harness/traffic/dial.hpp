#pragma once

#include <deque>
#include <future>

#include "os/address.hpp"
#include "os/fd.hpp"

namespace stopdrill {

/// With `small_window` the kernel buffers about 40 KB of a response, not 4 MB. A `bulk` connection is cheaper
/// to make.
enum class Tuning { usual, small_window, bulk };

/// Call it before the socket connects.
void tune(int fd, Tuning tuning);
/// Undoes `small_window`, as far as the kernel allows.
void widen_window(int fd);

/// A socket whose connection is under way.
struct PendingSocket {
  Fd socket;
  bool refused = false;
};

/// Throws if we are out of descriptors or ports, so that this is never mistaken for a refusal.
PendingSocket dial(const Address& address, Tuning tuning = Tuning::usual);

/// Connects a little ahead of the requests of a large load, on another thread. On loopback `connect` does the
/// server's half of the handshake too, and is nearly half of the work.
class BulkDialer {
 public:
  explicit BulkDialer(Address address) : address_(std::move(address)) {}

  /// `more_to_follow` more will be asked for at once, and no connection is made beyond those.
  PendingSocket next(int more_to_follow);

 private:
  Address address_;
  std::deque<PendingSocket> ready_;
  std::future<std::deque<PendingSocket>> coming_;
};

}  // namespace stopdrill
