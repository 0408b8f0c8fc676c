#pragma once

#include <unordered_map>

#include "proxy/proxy.hpp"
#include "traffic/client.hpp"

namespace stopdrill {

/// Gathers the proof that the target has each request: it sets `Work::read`, and then `Work::settled`.
class ReadProof {
 public:
  struct Setup {
    Recorder& recorder;
    const Scenario& scenario;
    Sockets* sockets;  ///< Null if they are out of sight.
    Address server;    ///< The target's own, also behind a proxy.
    Proxy* proxy;      ///< Null if there is none.
  };
  explicit ReadProof(Setup setup);

  void add(Exchange& exchange);
  /// Looks at the sockets. The loop has taken in all that happened up to the look before.
  void look();
  /// When to look again, given how much processor time a look has just taken.
  Time next_look(Duration cost) const;

  std::size_t unread() const { return unread_; }
  std::size_t unsettled() const { return unsettled_.size(); }
  /// When a request was last seen read, or `expect_reads` was called.
  Time last_read() const { return last_read_; }
  void expect_reads() { last_read_ = setup_.recorder.now(); }

 private:
  bool settle(Exchange& exchange);
  void count_reads();
  void mark_read(Work& work, Time at);

  const Setup setup_;
  const Duration settling_;
  std::vector<Exchange*> unsettled_;
  std::size_t unread_ = 0;
  Time last_look_{};
  Time last_read_{};

  // Only behind a proxy.
  std::vector<Exchange*> open_;                   ///< In the order in which they were sent.
  std::vector<std::uint64_t> other_connections_;  ///< The inodes of those that are not the proxy's.
  /// Since when the count has shown each request read. It is recorded once that has lasted.
  std::unordered_map<const Exchange*, Time> counted_;
};

}  // namespace stopdrill
