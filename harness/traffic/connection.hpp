#pragma once

#include <optional>

#include "os/loop.hpp"
#include "traffic/dialler.hpp"

struct ssl_st;

namespace stopdrill {

class Client;

/// A buffered connection, plain or TLS. Its callbacks may close it, but not destroy it.
class Connection {
 public:
  enum class End { closed, reset, refused };

  struct Handlers {
    std::function<void(std::string_view)> data;
    std::function<void(End)> end;   ///< Nothing more will be read. After `closed` it can still be written to.
    std::function<void()> flushed;  ///< All that was given to `send` has gone to the kernel.
  };

  /// Takes over an accepted socket.
  Connection(Loop& loop, Fd socket, Handlers handlers);
  Connection(Loop& loop, Dialled dialled, Handlers handlers);
  Connection(const Connection&) = delete;
  ~Connection();

  /// Starts TLS with the client's certificates, offering one ALPN protocol. Call it before the loop runs.
  void secure(Client& client, std::string_view protocol);

  void send(std::string_view bytes);
  /// Tells the peer that nothing follows what has been given.
  void send_end();
  void pause(bool paused);
  void close();

  std::size_t unsent() const { return out_.size() - out_sent_; }
  bool flushed() const { return state_ == State::open && unsent() == 0; }
  bool closed() const { return state_ == State::closed; }
  int fd() const { return socket_.get(); }
  /// Why TLS failed, if it did.
  const std::string& failure() const { return failure_; }

 private:
  enum class State { connecting, shaking, open, closed };

  void on_ready(Watch::Events event);
  void shake();
  void read();
  void write();
  void end(End how);
  void update();

  Handlers handlers_;
  Fd socket_;
  std::optional<Watch> watch_;
  ssl_st* tls_ = nullptr;
  State state_ = State::open;
  std::string out_;
  std::size_t out_sent_ = 0;
  std::string failure_;
  bool refused_ = false;
  bool paused_ = false;
  bool ended_ = false;
  bool ending_ = false;
  bool broken_ = false;
};

}  // namespace stopdrill
