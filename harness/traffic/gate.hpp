#pragma once

#include "traffic/client.hpp"
#include "traffic/connection.hpp"

namespace stopdrill {

/// Stands between an HTTP/1.1 library and the target, and holds back part of what passes until released.
/// The library sees a plain Unix socket; the target sees one ordinary connection, with TLS if the route
/// has it. libcurl can neither stop inside a head nor notice a hang-up while it is paused.
class Gate {
 public:
  Gate(Client& client, HoldKind hold, std::size_t body_length);

  /// Where the library connects, once for each request.
  const Address& entrance() const { return entrance_; }
  void release();
  /// The library will connect again, for a further request on the same connection to the target. libcurl
  /// 7.88 never reuses a connection to an abstract socket.
  void expect_another(HoldKind hold, std::size_t body_length);

  /// Whether the target has read all that comes before the hold.
  bool prove(Sockets* sockets);
  /// How much of the response has left the target, though we may not have read it.
  std::optional<std::uint64_t> written(Sockets& sockets);

  /// Whether the target's side has ended in this way.
  bool ended(Connection::End how) const { return ending_ == how; }
  /// The last bytes from the target: enough for a WebSocket's close frame.
  const std::string& tail() const { return tail_; }
  const std::string& failure() const { return far_.failure(); }

 private:
  void open_door();
  void accept();
  void from_library(std::string_view bytes);
  void from_target(std::string_view bytes);
  void forward();

  Client& client_;
  HoldKind hold_;
  std::size_t body_length_;
  std::string request_;  ///< What the library has written and we have not passed on.
  std::size_t passed_ = 0;
  std::optional<std::size_t> cut_;
  std::uint64_t received_ = 0;
  std::string tail_;
  std::optional<Connection::End> ending_;
  Fd door_;
  Address entrance_;
  std::optional<Watch> door_watch_;
  std::string early_;  ///< What the target said before the library had connected.
  std::unique_ptr<Connection> near_;
  Connection far_;
};

}  // namespace stopdrill
