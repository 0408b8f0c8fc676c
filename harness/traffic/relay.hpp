#pragma once

#include <deque>
#include <list>

#include "traffic/connection.hpp"
#include "traffic/recorder.hpp"

namespace stopdrill {

/// A transparent TCP relay between the target and something that it depends on. It can hold the replies,
/// and records when the target closes a connection whose reply was held.
class Relay {
 public:
  /// Returns whether a peer with this IP address may use the relay.
  using PeerFilter = std::function<bool(const std::string& host)>;

  /// Listens on a free port of `host`. A peer from another address is turned away unless `allows_peer` is
  /// true.
  Relay(Loop& loop, Recorder& recorder, std::string name, const std::string& host, Address upstream,
        PeerFilter allows_peer);
  ~Relay();

  const Address& address() const { return address_; }
  const std::string& name() const { return name_; }

  /// Holds each reply from now on, until `release`.
  void hold() { holding_ = true; }
  /// Lets each reply through once it has been held for `delay` from now on; those that are held now, after
  /// `first` if that is longer.
  void release(Duration delay, Duration first = 0s);
  /// Replies that come from now on pass at once, behind those that are still held.
  void stop_delaying() { delay_ = 0s; }
  bool holds_a_reply() const;
  /// Whether the dependency has ever refused a connection.
  bool was_refused() const { return refused_; }

 private:
  struct Link;
  void accept();
  void deliver();

  Loop& loop_;
  Recorder& recorder_;
  std::string name_;
  Address upstream_;
  PeerFilter allows_peer_;
  Fd listener_;
  Address address_;
  Watch watch_;
  Timer timer_;
  std::list<Link> links_;
  bool holding_ = false;
  bool refused_ = false;
  Duration delay_{};
};

}  // namespace stopdrill
