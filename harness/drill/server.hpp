#pragma once

#include "drill/arrival.hpp"
#include "drill/load.hpp"
#include "drill/reuse.hpp"
#include "proxy/nginx.hpp"

namespace stopdrill {

/// The target as a server: started, ready, and with a way to put requests in flight across its stop.
class ServerDriver {
 public:
  /// nginx holds a partial head itself and soaks up a download, so drills of such states go `direct`.
  /// Its pool would hide a closed listener, so `fresh` is as `usual`, with a new connection for each request.
  enum class Way { usual, fresh, direct, proxied };

  ServerDriver(Lifetime& life, Way way = Way::usual);
  ServerDriver(const ServerDriver&) = delete;
  ~ServerDriver();

  /// Opens connections for later requests to reuse.
  void warm(int connections);
  /// Why requests could not be put in flight.
  using Failure = std::optional<std::string>;
  /// Puts requests in flight, under the first of these holds that works.
  Failure stage(RequestOptions ask, int count, const std::vector<HoldKind>& choices);
  /// The same, and runs the pre-stop hook, so that the signal can follow.
  Failure stage_for_stop(const RequestOptions& ask, int count, const std::vector<HoldKind>& choices);
  /// Records a failure as the reason why the drill ends here.
  bool reached(const Failure& failure);
  /// One of the staged requests will be followed by others on its connection.
  void reuse_a_connection();

  /// As `Lifetime::pre_stop`, watching the listener meanwhile.
  void pre_stop(const std::function<bool()>& idle = [] { return true; });
  /// Signals, and watches the listener from then on. Holds end --hold later, unless `for_ever`.
  void signal(bool for_ever = false);
  /// Starts the clock of the holds, as a signal does.
  void release_holds();
  /// Keeps the staged kind of work arriving until the platform stops routing.
  void keep_sending();
  /// The same, for as long as `routed` holds.
  void keep_sending(RequestOptions ask, std::function<bool()> routed, std::optional<int> most_open = {});
  /// Waits for the exit and the last answers, then checks the clean-up.
  void await_exit();
  /// Waits until nothing arrives any more, and all has been answered.
  void await_answers();

  bool listener_closed();
  /// Whether it has had the signal, or its pre-stop hook has made it stop.
  bool is_stopping();
  /// Whether the platform still sends it traffic.
  bool is_routed() const;
  /// Ends nginx, and with it the idle connections in its pool.
  void close_proxy() {
    if (nginx_) nginx_->kill();
  }
  /// After the exit: if a socket file is left, tries whether the target can start again.
  void try_restart();
  /// Holds connections to the target itself, whatever the way. It has the readiness check's.
  Client& direct() { return *direct_; }
  /// Carries the user's requests.
  Client& front() { return front_ ? *front_ : *direct_; }
  Load& load() { return *load_; }
  Nginx& nginx() { return *nginx_; }
  const Found& found() const { return found_; }
  /// The kind of request that was staged.
  const RequestOptions& staged() const { return staged_; }

  /// A client for readiness checks of any instance.
  std::unique_ptr<Client> open_direct(const Address& address);

 private:
  void await_workers();
  void check_listener();
  Failure stage_under(const RequestOptions& ask, int count);
  void tend();

  Lifetime& life_;
  Found found_;
  std::unique_ptr<Nginx> nginx_;
  std::unique_ptr<Client> direct_;
  std::unique_ptr<Client> front_;
  std::unique_ptr<Load> load_;
  std::optional<ConnectionReuse> reuse_;
  Timer tender_;
  std::optional<Instant> signalled_;
  std::optional<Time> seen_open_;
  RequestOptions staged_;
  Duration probe_took_{};
  Duration latency_{};
  bool closed_ = false;
};

}  // namespace stopdrill
