#pragma once

#include <list>
#include <memory>
#include <optional>

#include "os/loop.hpp"
#include "traffic/dial.hpp"

struct ssl_st;

namespace stopdrill {

enum class ConnectionEnd { closed, reset, refused };

/// A buffered connection, plain or TLS. Its callbacks may close it, but not destroy it.
class Connection {
 public:
  /// Each may be empty. With no `end`, it closes when the peer does.
  struct Handlers {
    std::function<void(std::string_view)> data;
    std::function<void(ConnectionEnd)> end;  ///< Nothing more will be read. `closed` still allows writing.
    std::function<void()> flushed;           ///< All that may be sent has gone to the kernel.
  };

  /// Takes over an accepted socket.
  Connection(Loop& loop, Fd socket, Handlers handlers);
  Connection(Loop& loop, PendingSocket pending, Handlers handlers);
  /// Takes over an open connection that has nothing left to send, and leaves that object closed.
  Connection(Loop& loop, Connection&& open, Handlers handlers);
  Connection(const Connection&) = delete;
  ~Connection() { close(); }

  /// Takes over a TLS session. Call it before the loop runs.
  void start_tls(ssl_st* session);

  void send(std::string_view bytes) { send(std::make_shared<const std::string>(bytes)); }
  /// Sends them without a copy.
  void send(std::shared_ptr<const std::string> bytes);
  /// The last `count` bytes given to `send`, before this call or after it, wait until the count is lowered.
  void withhold(std::size_t count) {
    withheld_ = count;
    write();
  }
  /// Tells the peer that nothing follows what has been given.
  void send_end() {
    sends_end_ = true;
    write();
  }
  /// Stops reading, or goes on with it.
  void pause(bool paused) {
    paused_ = paused;
    update_watch();
  }
  void close();

  std::size_t unsent() const { return unsent_; }
  bool flushed() const { return state_ == State::open && unsent_ <= withheld_; }
  bool closed() const { return state_ == State::closed; }
  int fd() const { return socket_.get(); }
  /// How the peer ended it, if it has.
  std::optional<ConnectionEnd> ending() const { return ending_; }
  /// Why TLS failed, if it did.
  const std::string& failure() const { return failure_; }

 private:
  enum class State { connecting, handshaking, open, closed };

  void on_ready(Watch::Events event);
  void handshake();
  void read();
  void write();
  void end(ConnectionEnd how);
  void update_watch();

  Handlers handlers_;
  Fd socket_;
  std::optional<Watch> watch_;
  ssl_st* tls_ = nullptr;
  State state_ = State::open;
  std::list<std::shared_ptr<const std::string>> queue_;
  std::size_t sent_of_first_ = 0;
  std::size_t unsent_ = 0;
  std::size_t withheld_ = 0;
  std::optional<ConnectionEnd> ending_;
  std::string failure_;
  bool refused_ = false;
  bool paused_ = false;
  bool sends_end_ = false;
  bool broken_ = false;  ///< Nothing more can be written.
};

}  // namespace stopdrill
