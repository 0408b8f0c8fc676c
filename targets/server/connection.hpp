#pragma once

#include <boost/asio/awaitable.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <optional>
#include <string>
#include <utility>

#include "parts/routes.hpp"

namespace stopdrill::target {

namespace asio = boost::asio;

/// How far the shutdown has come. The server sets it, and its connections follow it.
struct Mode {
  bool healthy = true;
  bool keep_alive = true;
  bool keep_idle = true;
  bool cancelled = false;
};

/// One HTTP/1.1 connection, over TCP or a Unix socket. It is idle only while it has no byte of a request.
class Connection {
 public:
  using Socket = asio::generic::stream_protocol::socket;

  Connection(Socket socket, const Mode& mode);

  /// Answers requests until either side is done. Throws if the client breaks off.
  asio::awaitable<void> serve();

  /// Ends a wait that a change of the mode has made pointless.
  void follow_mode();

 private:
  struct Request {
    std::string target;
    std::uint64_t uploaded = 0;
    unsigned version = 11;
    bool wants_body = true;
    bool keep_alive = false;
  };

  asio::awaitable<bool> await_first_byte();
  /// Empty if the request is not HTTP, or is cut short.
  asio::awaitable<std::optional<Request>> read_request();
  /// False if the connection cannot carry another request.
  asio::awaitable<bool> answer(const Request& request, Reply reply);
  asio::awaitable<void> work_for(Duration time);
  asio::awaitable<void> flush();

  Socket socket_;
  asio::steady_timer timer_;
  boost::beast::flat_buffer input_;
  const Mode& mode_;
  bool idle_ = false;
};

}  // namespace stopdrill::target
