#include "server/server.hpp"

#include <fcntl.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <list>

#include "server/connection.hpp"
#include "system/log.hpp"
#include "system/signals.hpp"
#include "system/socket.hpp"

namespace stopdrill::target {

using asio::posix::stream_descriptor;

struct Server::State {
  asio::io_context loop{1};
  stream_descriptor listener{loop};
  stream_descriptor signals{loop};
  Mode mode;
  std::list<Connection> connections;

  /// False if some must wait, for want of descriptors or memory.
  bool accept_backlog() {
    while (true) {
      sockaddr_storage peer{};
      socklen_t size = sizeof peer;
      const int fd =
          accept4(listener.native_handle(), reinterpret_cast<sockaddr*>(&peer), &size, SOCK_CLOEXEC);
      if (fd < 0 && errno == ECONNABORTED) continue;
      if (fd < 0) return errno == EAGAIN;
      Connection::Socket socket(loop, asio::generic::stream_protocol(peer.ss_family, 0), fd);
      const auto connection = connections.emplace(connections.end(), std::move(socket), mode);
      // A client that breaks off ends only its own connection.
      asio::co_spawn(loop, connection->serve(),
                     [this, connection](const std::exception_ptr&) { connections.erase(connection); });
    }
  }

  asio::awaitable<void> accept() {
    asio::steady_timer back_off(loop);
    while (listener.is_open()) {
      if (accept_backlog()) {
        co_await listener.async_wait(stream_descriptor::wait_read, asio::use_awaitable);
      } else {
        back_off.expires_after(10ms);
        co_await back_off.async_wait(asio::use_awaitable);
      }
    }
  }

  asio::awaitable<void> watch_signals(std::function<void(Signal)> handler) {
    while (true) {
      while (const auto signal = take_signal())
        if (listener.is_open()) handler(*signal);
      co_await signals.async_wait(stream_descriptor::wait_read, asio::use_awaitable);
    }
  }

  /// A task's failure comes out of the call that runs the loop, unless it is only a cancelled wait.
  void start(asio::awaitable<void> task) {
    asio::co_spawn(loop, std::move(task), [](const std::exception_ptr& failure) {
      try {
        if (failure) std::rethrow_exception(failure);
      } catch (const boost::system::system_error& error) {
        if (error.code() != asio::error::operation_aborted) throw;
      }
    });
  }

  void announce_mode() {
    for (Connection& connection : connections) connection.follow_mode();
  }
};

Server::Server(const Options& options) : state_(std::make_unique<State>()) {
  raise_descriptor_limit();
  state_->listener.assign(open_listener(options).release());
  state_->start(state_->accept());
}

Server::~Server() = default;

void Server::on_signal(std::function<void(Signal)> handler) {
  catch_stop_signals();
  state_->signals.assign(fcntl(signal_descriptor(), F_DUPFD_CLOEXEC, 0));
  state_->start(state_->watch_signals(std::move(handler)));
}

void Server::after(Duration delay, std::function<void()> action) {
  const auto timer = std::make_shared<asio::steady_timer>(state_->loop, delay);
  timer->async_wait([timer, action = std::move(action)](boost::system::error_code) { action(); });
}

void Server::serve() {
  while (state_->listener.is_open()) state_->loop.run_one();
}

std::size_t Server::finish_requests(std::optional<Duration> limit) {
  const auto expired = std::make_shared<bool>(false);
  if (limit) after(*limit, [expired] { *expired = true; });
  while (!state_->connections.empty() && !*expired) state_->loop.run_one();
  return state_->connections.size();
}

void Server::fail_health_checks() { state_->mode.healthy = false; }

void Server::end_keep_alive() { state_->mode.keep_alive = false; }

void Server::close_listener() {
  if (!state_->listener.is_open()) return;
  state_->accept_backlog();
  state_->listener.close();
  log("listener closed");
}

void Server::close_idle_connections() {
  state_->mode.keep_idle = false;
  state_->announce_mode();
}

void Server::begin_drain() {
  end_keep_alive();
  close_listener();
  close_idle_connections();
}

void Server::cancel_handlers() {
  state_->mode.cancelled = true;
  state_->announce_mode();
}

int Server::listener() const { return state_->listener.native_handle(); }

}  // namespace stopdrill::target
