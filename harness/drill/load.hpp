#pragma once

#include <deque>

#include "drill/lifetime.hpp"
#include "traffic/client.hpp"

namespace stopdrill {

/// The user's requests in one drill: sends them, gathers the proof that they were read, and ends their holds.
/// It keeps doing so from the loop, whatever the drill is waiting for.
class Load {
 public:
  /// With an unsafe method, at most this many arrive after the first ones.
  static constexpr int most_unsafe_arrivals = 500;

  /// `server` is the target's own address, also when `client` goes through a proxy.
  Load(Lifetime& life, Client& client, Address server);
  Load(const Load&) = delete;

  /// Sends `count` requests, and returns once those that the target takes are settled and have been open for
  /// `outlast`. Gives the reason if that cannot be done.
  std::optional<std::string> stage(const Ask& ask, int count, Duration outlast);
  /// Sends them, and returns `span` later.
  void stage_for(const Ask& ask, int count, Duration span);
  /// Whether any response is kept inside the target by its stalled reader.
  bool pins(std::uint64_t length);

  /// Sends more every 25 ms, for as long as `routed` holds.
  void keep_arriving(const Ask& ask, std::function<bool()> routed);
  bool arriving() const { return routed_ != nullptr; }
  /// From now on, each hold ends after `span`.
  void release_after(Duration span);

  Exchange& send(Ask ask);
  /// Leaves the connection of the next request open, and calls back when that request ends.
  void keep_first(std::function<void(const Work&)> ended) { on_kept_ = std::move(ended); }
  /// Called when one of the requests ends.
  std::function<void(const Exchange&)> on_done;
  std::size_t open() const { return open_; }
  /// Hangs up on the endless streams that are still in good order.
  void leave_streams();
  /// Gives up on what is still open, and writes everything into the history.
  void record();

 private:
  void send_batch(Ask ask, int& left, std::size_t most_unread);
  void tick();
  /// Has `tick` called by then.
  void wake_at(Time time);
  void prove();
  void prove_by_count();
  void mark_read(Work& work);
  void arrive();
  void release();

  Lifetime& life_;
  Client& client_;
  const Address server_;
  std::unique_ptr<Sockets> own_sockets_;
  Sockets* const sockets_;
  const Duration settling_;
  Timer timer_;
  std::deque<std::unique_ptr<Exchange>> all_;
  std::vector<Exchange*> unsettled_;
  std::vector<Exchange*> held_;
  std::size_t open_ = 0;
  std::size_t unread_ = 0;
  std::size_t first_open_ = 0;
  std::vector<std::uint64_t> bystanders_;  ///< Connections to the target that are not the proxy's.
  bool queued_ = false;                    ///< Behind the proxy, a request has had to wait unread.
  Time due_ = Time::max();
  std::optional<Time> last_stall_;  ///< When arrivals were last looked after much too late.
  Time last_turn_{};
  Time last_tick_{};
  Time last_read_{};

  std::function<void(const Work&)> on_kept_;
  Ask arrival_;
  std::function<bool()> routed_;
  Time next_arrival_{};
  int arrivals_ = 0;
  std::optional<Time> releasing_since_;
  Duration hold_{};
};

}  // namespace stopdrill
