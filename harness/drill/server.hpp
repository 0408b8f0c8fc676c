#pragma once

#include "drill/arrival.hpp"
#include "drill/load.hpp"
#include "launch/nginx.hpp"

namespace stopdrill {

/// The target as a server: started, ready, and with a way to put requests in flight across its stop.
class Server {
 public:
  /// nginx holds a partial head itself and soaks up a download, so drills of such states go `direct`.
  enum class Way { usual, direct, proxied };

  Server(Lifetime& life, Way way = Way::usual);
  Server(const Server&) = delete;
  ~Server();

  /// Opens connections for later requests to reuse.
  void warm(int connections);
  /// Puts requests in flight under a hold. If that fails, the history says why.
  bool stage(Ask ask, int count);
  /// The same, under the first of these holds that works.
  bool stage_any(Ask ask, int count, std::initializer_list<Hold> choices);

  /// Signals, and watches the listener from then on. Holds end --hold later, unless `for_ever`.
  void signal(bool for_ever = false);
  /// Starts the clock of the holds, as a signal does.
  void release_holds();
  /// Keeps the staged kind of work arriving until the platform stops routing.
  void keep_sending();
  /// The same, for as long as `routed` holds.
  void keep_sending(Ask ask, std::function<bool()> routed);
  /// Waits for the exit and the last answers, then checks the clean-up.
  void await_exit();
  /// Waits until nothing arrives any more, and all has been answered.
  void await_answers();

  bool listener_closed();
  /// Holds connections to the target itself, whatever the way. It has the readiness check's.
  Client& direct() { return *direct_; }
  /// Carries the user's requests.
  Client& front() { return front_ ? *front_ : *direct_; }
  Load& load() { return *load_; }
  Nginx& nginx() { return *nginx_; }
  const Found& found() const { return found_; }
  /// The kind of request that was staged.
  const Ask& staged() const { return staged_; }

  /// A client for readiness checks of any instance.
  std::unique_ptr<Client> open_direct(const Address& address);

 private:
  void await_workers();
  void check_listener();
  std::optional<std::string> try_stage(const Ask& ask, int count);
  void tend();

  Lifetime& life_;
  Found found_;
  std::unique_ptr<Nginx> nginx_;
  std::unique_ptr<Client> direct_;
  std::unique_ptr<Client> front_;
  std::unique_ptr<Load> load_;
  Timer tender_;
  Ask staged_;
  Duration probe_took_{};
  Duration latency_{};
  bool closed_ = false;
};

}  // namespace stopdrill
