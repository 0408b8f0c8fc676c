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
struct BeastStream {
  using executor_type = asio::steady_timer::executor_type;

  BeastStream(Loop& loop, const Address& address)
      : reader(loop.context(), Instant::max()),
        writer(loop.context(), Instant::max()),
        connection(loop, dial(address),
                   {.data = [this](std::string_view bytes) { receive(bytes); },
                    .end = [this](ConnectionEnd) { wake_both(); },
                    .flushed = [this] { writer.cancel(); }}) {}

  void receive(std::string_view bytes) {
    constexpr std::size_t longest_close_frame = 127;
    tail += bytes.substr(bytes.size() - std::min(bytes.size(), longest_close_frame));
    tail.erase(0, tail.size() - std::min(tail.size(), longest_close_frame));
    if (discards) return;
    unread += bytes;
    connection.pause(true);
    reader.cancel();
  }

  void wake_both() {
    reader.cancel();
    writer.cancel();
  }

  bool has_ended() const { return connection.ending() || connection.closed(); }

  // What Beast calls.
  executor_type get_executor() { return reader.get_executor(); }

  void async_read_some(const auto& buffers, auto handler) {
    reader.async_wait([this, buffers, handler = std::move(handler)](error_code) mutable {
      const std::size_t size = asio::buffer_copy(buffers, asio::buffer(unread));
      unread.erase(0, size);
      connection.pause(!unread.empty());
      handler(size == 0 && has_ended() ? error_code(asio::error::eof) : error_code(), size);
    });
    if (has_ended() || !unread.empty()) reader.cancel();
  }

  void async_write_some(const auto& buffers, auto handler) {
    connection.send(boost::beast::buffers_to_string(buffers));
    writer.async_wait([size = asio::buffer_size(buffers), handler = std::move(handler)](error_code) mutable {
      handler(error_code(), size);
    });
    if (has_ended() || connection.flushed()) writer.cancel();
  }

  /// After the close frames, a client waits for the server to close the connection.
  friend void async_teardown(boost::beast::role_type, BeastStream& self, auto handler) {
    self.discards = true;
    self.connection.pause(false);
    self.reader.async_wait([handler = std::move(handler)](error_code) mutable { handler(error_code()); });
    if (self.has_ended()) self.reader.cancel();
  }

  friend void beast_close_socket(BeastStream& self) {
    self.connection.close();
    self.wake_both();
  }

  asio::steady_timer reader;
  asio::steady_timer writer;
  Connection connection;
  std::string unread;
  std::string tail;  ///< The last bytes from the target: enough for a close frame.
  bool discards = false;
};

class WebSocketExchange;

/// What Beast's pending operations refer to, and so must outlive them.
struct Session {
  explicit Session(Client& client) : stream(client.loop, client.route.address) {}
  websocket::stream<BeastStream, false> stream;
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
        session_(std::make_shared<Session>(client)),
        close_timer_(client.loop, [this] { finish(Outcome::completed, CURLE_OK); }) {
    session_->owner = this;
    if (sends_message) session_->message = request.body;
    auto& stream = session_->stream;
    client.secure(stream.next_layer().connection, request, "http/1.1");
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

  bool is_proved_read(Sockets* /*sockets*/) override { return work.answered.has_value(); }

 private:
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
    if (options_.close_after_head) {
      stream.async_close(websocket::close_code::normal, ignore);
      on_close_frame();
    } else if (session_->message) {
      stream.text(websocket::detail::check_utf8(session_->message->data(), session_->message->size()));
      stream.async_write(asio::buffer(*session_->message), ignore);
    }
  }

  /// Reading is also what answers pings and echoes a close frame.
  void read() {
    const auto on_read = [session = session_](error_code error, std::size_t size) {
      if (!session->owner) return;
      session->owner->take_body({session->buffer.data(), size});
      if (error == websocket::error::bad_close_code) session->owner->on_bad_close_code();
      error ? session->owner->on_end() : session->owner->read();
    };
    session_->stream.async_read_some(asio::buffer(session_->buffer), on_read);
  }

  /// The server should close the connection next, but some wait for us.
  void on_close_frame() {
    work.close_code = session_->stream.reason().code;
    close_timer_.set(threshold::websocket_close);
  }

  /// Beast rejects 1014, Bad Gateway, which IANA has registered, and keeps no trace of the code.
  void on_bad_close_code() {
    const std::string_view tail = session_->stream.next_layer().tail;
    for (std::size_t size = 4; size <= tail.size(); ++size) {
      const std::string head{'\x88', static_cast<char>(size - 2), '\x03', '\xf6'};
      if (tail.substr(tail.size() - size).starts_with(head)) work.close_code = 1014;
    }
  }

  void on_end() {
    if (work.close_code) return finish(Outcome::completed, CURLE_OK);
    const Connection& connection = session_->stream.next_layer().connection;
    lose(connection.ending().value_or(ConnectionEnd::closed),
         work.answered ? "no close frame" : connection.failure());
  }

  void disconnect() override {
    session_->owner = nullptr;
    close_timer_.clear();
    beast_close_socket(session_->stream.next_layer());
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
  bool can_hold(HoldKind hold) const override { return hold == HoldKind::none; }
  int idle_connections() override { return 0; }
  void close_idle() override {}

 private:
  unsigned begun_ = 0;
};

}  // namespace

std::unique_ptr<Client> open_websocket(const Client::Setup& setup) {
  return std::make_unique<WebSocketClient>(setup);
}

}  // namespace stopdrill
