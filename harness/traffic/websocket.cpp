// WebSocket on Beast. It talks through a Gate, which brings TLS and Unix sockets without a second
// instantiation of Beast's stream.
#include <curl/curl.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "traffic/gate.hpp"

#include "history/thresholds.hpp"

namespace stopdrill {
namespace {
namespace asio = boost::asio;
namespace websocket = boost::beast::websocket;
using boost::system::error_code;
using LocalSocket = asio::basic_stream_socket<asio::local::stream_protocol, asio::io_context::executor_type>;

class WebSocketExchange;

/// What Beast's pending operations refer to, and so must outlive them.
struct Session {
  explicit Session(asio::io_context& io) : stream(io) {}
  websocket::stream<LocalSocket, false> stream;
  websocket::response_type response;
  std::shared_ptr<const std::string> message;
  std::array<char, 4096> buffer{};
  WebSocketExchange* owner = nullptr;
};

class WebSocketExchange : public Exchange {
 public:
  WebSocketExchange(Client& client, const RequestOptions& ask, bool talks)
      : Exchange(client, ask),
        gate_(std::make_unique<Gate>(client, HoldKind::none, 0)),
        session_(std::make_shared<Session>(client.loop.context())),
        farewell_(client.loop, [this] { finish(Outcome::completed, CURLE_OK); }) {
    const HttpRequest request = client.request_for(ask);
    session_->owner = this;
    if (talks) session_->message = request.body;
    auto& stream = session_->stream;
    error_code error;
    stream.next_layer().connect('\0' + gate_->entrance().host.substr(1), error);
    if (errno = error.value(); error) fail_to("open another connection");

    stream.read_message_max(0);
    stream.set_option(
        websocket::stream_base::decorator([headers = request.headers](websocket::request_type& upgrade) {
          for (const auto& [name, value] : headers) upgrade.set(name, value);
        }));
    stream.control_callback([session = session_.get()](websocket::frame_type type, auto) {
      if (type == websocket::frame_type::close && session->owner) session->owner->on_close_frame();
    });
    stream.async_handshake(session_->response, client.authority(), request.path,
                           [session = session_](error_code failure) {
                             if (session->owner) session->owner->on_handshake(failure);
                           });
  }

  ~WebSocketExchange() override { WebSocketExchange::disconnect(); }

  bool prove(Sockets* /*sockets*/) override { return work.answered.has_value(); }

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
    if (ask().close_after_head) {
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
    farewell_.set(threshold::websocket_close);
  }

  /// Beast rejects 1014, Bad Gateway, which IANA has registered, and keeps no trace of the code.
  void on_bad_close_code() {
    const std::string_view tail = gate_->tail();
    for (std::size_t size = 4; size <= tail.size(); ++size) {
      const std::string head{'\x88', static_cast<char>(size - 2), '\x03', '\xf6'};
      if (tail.substr(tail.size() - size).starts_with(head)) work.close_code = 1014;
    }
  }

  void on_end() {
    if (work.close_code) return finish(Outcome::completed, CURLE_OK);
    work.detail = work.answered ? "no close frame" : gate_->failure();
    gate_->ended(Connection::End::refused) ? refuse() : lose(gate_->ended(Connection::End::reset));
  }

  void disconnect() override {
    session_->owner = nullptr;
    farewell_.clear();
    error_code ignored;
    session_->stream.next_layer().close(ignored);
    gate_.reset();
  }

  std::unique_ptr<Gate> gate_;
  std::shared_ptr<Session> session_;
  Timer farewell_;
};

class WebSocketClient : public Client {
 public:
  explicit WebSocketClient(const Setup& setup) : Client(setup) {}

  /// Every other socket sends the message; the rest stay idle.
  std::unique_ptr<Exchange> begin(const RequestOptions& ask) override {
    return std::make_unique<WebSocketExchange>(*this, ask, begun_++ % 2 == 0);
  }
  bool can_hold(HoldKind hold) const override { return hold == HoldKind::none; }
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
