#pragma once

#include "drill/lifetime.hpp"
#include "history/thresholds.hpp"

namespace stopdrill {

/// Records when the target closes its listener.
class ListenerWatch {
 public:
  /// `client`'s idle connections are closed when the target closes its end, as a well-behaved client does.
  ListenerWatch(Lifetime& life, Address listener, Client& client)
      : life_(life),
        listener_(std::move(listener)),
        client_(client),
        timer_(life.loop, [this] { watch(); }) {}

  /// Looks now, and goes on looking from the loop.
  void watch() {
    const auto& signalled = life_.supervisor().signalled();
    const bool just_signalled = signalled && Clock::now() - *signalled < threshold::quick_looks_for / 2;
    const bool fast = !is_closed() && just_signalled;
    client_.idle_connections();
    timer_.set(fast ? threshold::quick_look : threshold::listener_look);
  }

  /// Has the loop look at once.
  void look_soon() { timer_.set(0s); }
  /// Looks now. Always false if the target's sockets are out of sight.
  bool is_closed() {
    Sockets* sockets = life_.instance().sockets();
    if (closed_ || !sockets) return closed_;
    Recorder& recorder = life_.recorder;
    const Time before = recorder.now();
    sockets->refresh();
    // A container's sockets are seen from inside, where its own address is not the one that we use.
    closed_ = !sockets->listening(local_address(listener_));
    if (!closed_) {
      seen_open_ = before;
      return false;
    }
    const auto& gone = life_.instance().gone();
    if (seen_open_) recorder.note_at(*seen_open_, EventKind::listener_open);
    recorder.note_at(gone ? recorder.at(*gone) : recorder.now(), EventKind::listener_closed);
    return true;
  }

 private:
  Lifetime& life_;
  const Address listener_;
  Client& client_;
  Timer timer_;
  std::optional<Time> seen_open_;
  bool closed_ = false;
};

}  // namespace stopdrill
