#pragma once

#include "drill/lifetime.hpp"

namespace stopdrill {

/// Records when the target closes its listener.
class ListenerWatch {
 public:
  /// `client`'s idle connections are closed when the target closes its end, as a well-behaved client does.
  ListenerWatch(Lifetime& life, Address listener, Client& client);

  /// Looks now, and goes on looking from the loop.
  void watch();
  /// Has the loop look at once.
  void look_soon() { timer_.set(0s); }
  /// Looks now. Always false if the target's sockets are out of sight.
  bool is_closed();

 private:
  Lifetime& life_;
  const Address listener_;
  Client& client_;
  Timer timer_;
  std::optional<Time> seen_open_;
  bool closed_ = false;
};

}  // namespace stopdrill
