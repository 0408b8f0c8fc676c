#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "options.hpp"
#include "text/signal.hpp"

namespace stopdrill::target {

/// The HTTP server that every strategy shares. It has the steps of a shutdown, and takes none by itself.
/// It has one thread: requests and callbacks run only inside `serve` and `finish_requests`.
/// Destroying it cuts whatever is still open.
class Server {
 public:
  /// Starts to listen.
  explicit Server(const Options& options);
  ~Server();

  /// Catches INT, TERM and HUP, and calls `handler` for each that comes while the listener is open.
  void on_signal(std::function<void(Signal)> handler);
  void after(Duration delay, std::function<void()> action);

  /// Serves until the listener is closed. Requests may still be running when it returns.
  void serve();
  /// Serves until no connection is left, or for `limit`. Returns how many are left.
  std::size_t finish_requests(std::optional<Duration> limit = std::nullopt);

  /// `/healthz` answers 503 from now on.
  void fail_health_checks();
  /// Every response from now on says `Connection: close`, and is its connection's last.
  void end_keep_alive();
  /// Takes in what is waiting in the backlog, which a close would reset, and closes the listener.
  void close_listener();
  /// Closes each connection that has no byte of a request, now or when it gets to that state.
  void close_idle_connections();
  /// The last three together.
  void begin_drain();
  /// Handlers give up: they answer 500, or end their stream early.
  void cancel_handlers();

  /// The listener's descriptor, or -1 once it is closed.
  int listener() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stopdrill::target
