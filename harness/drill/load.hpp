#pragma once

#include <deque>
#include <unordered_map>

#include "drill/lifetime.hpp"
#include "proxy/nginx.hpp"
#include "traffic/client.hpp"

namespace stopdrill {

/// The user's requests in one drill: sends them, gathers the proof that they were read, and ends their holds.
/// It keeps doing so from the loop, whatever the drill is waiting for.
class Load {
 public:
  /// With an unsafe method, at most this many arrive after the first ones.
  static constexpr int most_unsafe_arrivals = 500;

  /// `server` is the target's own address, also when `client` goes through a proxy.
  Load(Lifetime& life, Client& client, Address server, Nginx* nginx);
  Load(const Load&) = delete;

  /// Sends `count` requests, and returns once those that the target takes are settled and have been open for
  /// `outlast`, and their hold `is_engaged`. Gives the reason if that cannot be done.
  std::optional<std::string> stage(const RequestOptions& ask, int count, Duration outlast,
                                   const std::function<bool()>& is_engaged);
  /// Ends the requests that could not be staged.
  void give_up();
  /// Sends them, and returns `span` later.
  void stage_for(const RequestOptions& ask, int count, Duration span);
  /// Whether any response is kept inside the target by its stalled reader.
  bool pins(std::uint64_t length);

  /// How many may be open. Beyond `usual`, arrivals are sparse: a slow route must not leave part of the stop
  /// without any.
  struct Open {
    std::size_t usual = 0;
    std::size_t most = 0;
  };
  /// Sends one more at each `spacing`, for as long as `routed` holds.
  void keep_arriving(const RequestOptions& ask, Open limits, std::function<bool()> routed);
  void stop_arriving() { routed_ = nullptr; }
  bool arriving() const { return routed_ != nullptr; }
  /// Until this is called, nothing arrives while a request waits unread: a queue that we built before the
  /// stop would be our overload, and not the target's loss.
  void let_queue_grow() { may_queue_ = true; }
  /// The time between arrivals. It grows once half of an unsafe method's requests are spent.
  Duration spacing() const;
  bool has_sent_enough() const { return !life_.scenario.is_safe() && arrivals_ >= most_unsafe_arrivals; }

  /// From now on, each hold ends after `each`. The newest requests are held until `last` from now, if that is
  /// later: the arrivals, or the staged ones if the target takes no more.
  void release_after(Duration last, Duration each);
  /// Ends the hold that began first.
  void release_oldest() {
    if (!held_.empty()) held_.front()->release();
  }
  /// Holds last until further notice again.
  void hold_again() { releasing_since_.reset(); }

  Exchange& send(RequestOptions ask);
  /// The same, counted among the arrivals.
  void send_another(const RequestOptions& ask);
  /// Leaves the connection of the next request open, and calls back when that request ends.
  void keep_next(std::function<void(const Work&)> ended) { on_kept_ = std::move(ended); }
  /// Called when one of the requests ends.
  std::function<void(const Exchange&)> on_done;
  std::size_t open() const { return open_; }
  /// Hangs up on the endless streams that are still in good order.
  void leave_streams();
  /// Gives up on what is still open, and writes everything into the history.
  void record();

 private:
  void send_batch(RequestOptions ask, int& left, std::size_t most_unread);
  void end(const Exchange& exchange);
  void tick();
  /// Has `tick` called by then.
  void wake_at(Time time);
  void prove();
  void prove_by_count();
  void mark_read(Work& work, Time at);
  Time release_time(const Exchange& held) const;
  void arrive();
  void release();

  Lifetime& life_;
  Client& client_;
  Nginx* nginx_;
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
  /// Behind the proxy: since when the count has shown each request read. It is recorded once that has lasted.
  std::unordered_map<const Exchange*, Time> counted_;
  Time due_ = Time::max();
  std::optional<Time> last_stall_;  ///< When arrivals were last looked after much too late.
  Time last_turn_{};
  Time last_tick_{};
  Time last_read_{};

  std::function<void(const Work&)> on_kept_;
  std::pair<const Exchange*, std::function<void(const Work&)>> kept_;
  RequestOptions arrival_;
  std::function<bool()> routed_;
  Open limits_;
  bool may_queue_ = false;
  Time next_arrival_{};
  int arrivals_ = 0;
  std::optional<Time> releasing_since_;
  Duration last_hold_{};
  Duration hold_{};
};

}  // namespace stopdrill
