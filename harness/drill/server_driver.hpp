#pragma once

#include "drill/lifetime.hpp"
#include "drill/listener_watch.hpp"
#include "drill/readiness.hpp"
#include "load/load.hpp"

namespace stopdrill {

/// The requests that a drill wants in flight when the signal comes.
struct Staging {
  std::vector<HoldKind> holds;  ///< The first that works is used.
  int count = 1;
  RequestOptions request;
  /// How long the target may take to read them. By default, as long as the baseline may take.
  std::optional<Duration> patience;
  /// Whether more follow during a pre-stop hook, which may itself begin the drain.
  bool renewed_in_hook = true;
};

/// Sends them under one hold, and returns once those that the target takes are proved to be in flight, or at
/// --at. `keep_first` is for the first request, as in `Load::send`.
Failure put_in_flight(Lifetime& life, Load& load, Hold& hold, const Staging& staging, Load::Ended keep_first);

/// Ends the requests that could not be put in flight.
void give_up(Lifetime& life, Load& load);

class ConnectionReuse;

/// Whether a drill's requests go through a proxy.
enum class ProxyUse {
  as_configured,
  without_pool,  ///< As configured, but with no pool, which would hide a closed listener.
  never,
  always,
};

/// The steps from which the drills of a server are made.
class ServerDriver {
 public:
  explicit ServerDriver(Lifetime& life) : life(life), scenario(life.scenario), latency_(life.prior.latency) {}
  ServerDriver(const ServerDriver&) = delete;

  /// Starts the target, and waits until it is ready. With `keep_probe`, that check's connection stays open.
  void start(ProxyUse proxy_use = ProxyUse::as_configured, bool keep_probe = false);
  /// The same for requests under this hold: with no proxy, if a proxy would defeat the hold.
  void start_for(HoldKind hold);
  /// A whole drill: starts, signals under the first of these holds that works, and waits for the end.
  void signal_under_hold(const std::vector<HoldKind>& holds, Supervisor::ExitOptions options = {});
  /// Opens connections for later requests to reuse.
  void warm(int connections);
  /// One of the staged requests will be followed by others on its connection.
  void reuse_a_connection();

  /// Puts requests in flight.
  Failure stage(Staging staging);
  /// The same, and runs the pre-stop hook, so that the signal can follow.
  Failure stage_for_stop(const Staging& staging);

  /// As `Supervisor::run_hook`, watching the listener meanwhile.
  void run_hook(const std::function<bool()>& may_skip_wait = [] { return true; });
  /// Signals, and watches the listener from then on. Holds end --hold later, unless `keep_holding`.
  void signal(bool keep_holding = false);
  /// Starts the clock of the holds, as a signal does.
  void release_holds();

  /// Keeps the staged kind of request arriving until the platform stops routing.
  void keep_sending();
  /// Keeps these arriving for as long as `routed` holds.
  void keep_sending(RequestOptions request, std::function<bool()> routed, std::optional<int> most_open = {});

  void await_exit(Supervisor::ExitOptions options = {});
  /// Waits until nothing arrives any more, and all has been answered.
  void await_answers();
  /// Waits for both, and runs --after.
  void await_end(Supervisor::ExitOptions options = {});
  /// Writes the requests into the history.
  void record();

  bool listener_closed() { return watch_->is_closed() || load_->failed() > failures_while_open_; }
  /// Whether it has had the signal, or its pre-stop hook has made it stop.
  bool is_stopping();
  /// Whether the platform still sends it traffic.
  bool is_routed() const { return !life.supervisor().signalled() || Clock::now() < routing_ends(); }

  /// A client of any instance itself, for readiness checks.
  std::unique_ptr<Client> open_direct(const Address& address);
  /// Connects to the target itself, also if there is a proxy.
  Client& direct() { return *direct_; }
  /// Carries the user's requests.
  Client& front() { return front_ ? *front_ : *direct_; }
  Load& load() { return *load_; }
  /// Null if there is none.
  Proxy* proxy() { return proxy_.get(); }
  const Listener& listener() const { return listener_; }
  /// The kind of request that was staged.
  const RequestOptions& staged() const { return staged_; }

  Lifetime& life;
  const Scenario& scenario;

 private:
  /// As `staged`, on a new connection unless the protocol puts all requests on one.
  RequestOptions like_staged() const;
  Instant routing_ends() const;

  Listener listener_;
  std::unique_ptr<Proxy> proxy_;
  std::unique_ptr<Client> direct_;
  std::unique_ptr<Client> front_;
  std::unique_ptr<ListenerWatch> watch_;
  std::unique_ptr<Load> load_;
  std::shared_ptr<ConnectionReuse> reuse_;
  std::unique_ptr<Hold> hold_;  ///< Of the staged requests; null before there are any.
  RequestOptions staged_;
  Duration probe_took_{};
  Duration latency_;
  /// Where the listener is out of sight, one more failure than this shows that it has closed.
  std::size_t failures_while_open_ = SIZE_MAX;
};

}  // namespace stopdrill
