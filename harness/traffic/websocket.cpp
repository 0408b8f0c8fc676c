// WebSocket, with Beast's framing on a `Connection`.
#include <curl/curl.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "history/thresholds.hpp"
#include "traffic/client.hpp"
#include "traffic/connection.hpp"

namespace stopdrill {
namespace {
namespace asio = boost::asio;
namespace websocket = boost::beast::websocket;
using boost::system::error_code;

/// A `Connection` as the asynchronous stream that Beast needs. An operation waits on a timer that never
/// expires, and is cancelled when the operation can go on.
class AsyncConnection {
 public:
  using executor_type = asio::io_context::executor_type;

  AsyncConnection(Client& client, const HttpRequest& request)
      : executor_(client.loop.context().get_executor()),
        connection_(client.loop, dial(client.route.address),
                    {.data = [this](std::string_view bytes) { receive(bytes); },
                     .end = [this](Connection::End how) { on_end(how); },
                     .flushed = [this] { writer_.cancel(); }}) {
    client.secure(connection_, request, "http/1.1");
  }

  bool ended(Connection::End how) const { return end_ == how; }
  const std::string& failure() const { return connection_.failure(); }
  /// The last bytes from the target: enough for a close frame.
  const std::string& tail() const { return tail_; }

  // What Beast calls.
  executor_type get_executor() const { return executor_; }

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler handler) {
    reader_.async_wait([this, buffers, handler = std::move(handler)](error_code) mutable {
      const std::size_t size = asio::buffer_copy(buffers, asio::buffer(unread_));
      unread_.erase(0, size);
      connection_.pause(!unread_.empty());
      handler(size == 0 && end_ ? error_code(asio::error::eof) : error_code(), size);
    });
    if (end_ || !unread_.empty()) reader_.cancel();
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler handler) {
    connection_.send(boost::beast::buffers_to_string(buffers));
    writer_.async_wait([size = asio::buffer_size(buffers), handler = std::move(handler)](error_code) mutable {
      handler(error_code(), size);
    });
    if (end_ || connection_.flushed()) writer_.cancel();
  }

  /// After the close frames, a client waits for the server to close the connection.
  template <class Handler>
  friend void async_teardown(boost::beast::role_type, AsyncConnection& self, Handler handler) {
    self.discards_ = true;
    self.connection_.pause(false);
    self.reader_.async_wait([handler = std::move(handler)](error_code) mutable { handler(error_code()); });
    if (self.end_) self.reader_.cancel();
  }

  friend void beast_close_socket(AsyncConnection& self) {
    self.connection_.close();
    self.on_end(self.end_.value_or(Connection::End::closed));
  }

 private:
  void receive(std::string_view bytes) {
    constexpr std::size_t longest_close_frame = 127;
    tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), longest_close_frame));
    tail_.erase(0, tail_.size() - std::min(tail_.size(), longest_close_frame));
    if (discards_) return;
    unread_ += bytes;
    connection_.pause(true);
    reader_.cancel();
  }

  void on_end(Connection::End how) {
    end_ = how;
    reader_.cancel();
    writer_.cancel();
  }

  executor_type executor_;
  asio::steady_timer reader_{executor_, Instant::max()};
  asio::steady_timer writer_{executor_, Instant::max()};
  Connection connection_;
  std::string unread_;
  std::string tail_;
  std::optional<Connection::End> end_;
  bool discards_ = false;
};

class WebSocketExchange;

/// What Beast's pending operations refer to, and so must outlive them.
struct Session {
  Session(Client& client, const HttpRequest& request) : stream(client, request) {}
  websocket::stream<AsyncConnection, false> stream;
  websocket::response_type response;
  std::shared_ptr<const std::string> message;
  std::array<char, 4096> buffer{};
  WebSocketExchange* owner = nullptr;
};

class WebSocketExchange : public Exchange {
 public:
  WebSocketExchange(Client& client, const RequestOptions& options, const HttpRequest& request,
                    bool sends_message)
      : Exchange(client, options),
        session_(std::make_shared<Session>(client, request)),
        close_timer_(client.loop, [this] { finish(Outcome::completed, CURLE_OK); }) {
    session_->owner = this;
    if (sends_message) session_->message = request.body;
    auto& stream = session_->stream;
    stream.read_message_max(0);
    stream.set_option(
        websocket::stream_base::decorator([headers = request.headers](websocket::request_type& upgrade) {
          for (const auto& [name, value] : headers) upgrade.set(name, value);
        }));
    stream.control_callback([session = session_.get()](websocket::frame_type type, auto) {
      if (type == websocket::frame_type::close && session->owner) session->owner->on_close_frame();
    });
    stream.async_handshake(session_->response, request.authority, request.path,
                           [session = session_](error_code failure) {
                             if (session->owner) session->owner->on_handshake(failure);
                           });
  }

  ~WebSocketExchange() override { WebSocketExchange::disconnect(); }

  bool prove(Sockets* /*sockets*/) override { return work.answered.has_value(); }

 private:
  AsyncConnection& connection() { return session_->stream.next_layer(); }

  void on_handshake(error_code error) {
    if (error && session_->response.begin() == session_->response.end()) return on_end();
    work.status = static_cast<int>(session_->response.result_int());
    begin_response();
    for (const auto& field : session_->response)
      take_header(std::string(field.name_string()), std::string(field.value()));
    if (error) return finish(Outcome::completed, CURLE_OK);

    auto& stream = session_->stream;
    const auto ignore = [session = session_](error_code, auto...) {};
    read();
    if (options().close_after_head) {
      stream.async_close(websocket::close_code::normal, ignore);
      on_close_frame();
    } else if (session_->message) {
      stream.text(websocket::detail::check_utf8(session_->message->data(), session_->message->size()));
      stream.async_write(asio::buffer(*session_->message), ignore);
    }
  }

  /// Reading is also what answers pings and echoes a close frame.
  void read() {
    session_->stream.async_read_some(asio::buffer(session_->buffer),
                                     [session = session_](error_code error, std::size_t size) {
                                       if (!session->owner) return;
                                       session->owner->take_body({session->buffer.data(), size});
                                       if (error == websocket::error::bad_close_code)
                                         session->owner->on_bad_close_code();
                                       error ? session->owner->on_end() : session->owner->read();
                                     });
  }

  /// The server should close the connection next, but some wait for us.
  void on_close_frame() {
    work.close_code = session_->stream.reason().code;
    close_timer_.set(threshold::websocket_close);
  }

  /// Beast rejects 1014, Bad Gateway, which IANA has registered, and keeps no trace of the code.
  void on_bad_close_code() {
    const std::string_view tail = connection().tail();
    for (std::size_t size = 4; size <= tail.size(); ++size) {
      const std::string head{'\x88', static_cast<char>(size - 2), '\x03', '\xf6'};
      if (tail.substr(tail.size() - size).starts_with(head)) work.close_code = 1014;
    }
  }

  void on_end() {
    if (work.close_code) return finish(Outcome::completed, CURLE_OK);
    work.detail = work.answered ? "no close frame" : connection().failure();
    connection().ended(Connection::End::refused) ? refuse()
                                                 : lose(connection().ended(Connection::End::reset));
  }

  void disconnect() override {
    session_->owner = nullptr;
    close_timer_.clear();
    beast_close_socket(connection());
  }

  std::shared_ptr<Session> session_;
  Timer close_timer_;
};

class WebSocketClient : public Client {
 public:
  explicit WebSocketClient(const Setup& setup) : Client(setup) {}

  /// Every other socket sends the message; the rest stay idle.
  std::unique_ptr<Exchange> begin(const RequestOptions& options) override {
    return std::make_unique<WebSocketExchange>(*this, options, request_for(options), begun_++ % 2 == 0);
  }
  bool can_hold(HoldKind hold) const override { return !is_held(hold); }
  int idle_connections() override { return 0; }
  void hang_up() override {}

 private:
  unsigned begun_ = 0;
};

}  // namespace

std::unique_ptr<Client> open_websocket(const Client::Setup& setup) {
  return std::make_unique<WebSocketClient>(setup);
}

}  // namespace stopdrill
