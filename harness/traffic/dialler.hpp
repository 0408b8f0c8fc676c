#pragma once

#include <deque>
#include <future>

#include "os/address.hpp"
#include "os/fd.hpp"

namespace stopdrill {

/// A `narrow` connection lets the kernel absorb about 40 KB of a response, not 4 MB. One of a `crowd` is
/// cheaper to make.
enum class Tuning { usual, narrow, crowd };

/// Call it before the socket connects.
void tune(int fd, Tuning tuning);
/// Undoes `narrow`, as far as the kernel allows.
void widen(int fd);

/// A socket whose connection is under way.
struct Dialled {
  Fd socket;
  bool refused = false;
};

/// Throws if we are out of descriptors or ports, so that this is never taken for a refusal.
Dialled dial(const Address& address, Tuning tuning = Tuning::usual);

/// Connects a crowd a little ahead of its requests, on another thread. On loopback `connect` does the
/// server's half of the handshake too, and is nearly half of the work.
class Dialler {
 public:
  explicit Dialler(Address address) : address_(std::move(address)) {}

  /// `following` more will be asked for at once, and no connection is made beyond those.
  Dialled next(int following);

 private:
  Address address_;
  std::deque<Dialled> ready_;
  std::future<std::deque<Dialled>> coming_;
};

}  // namespace stopdrill
