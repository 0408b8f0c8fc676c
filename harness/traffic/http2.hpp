#pragma once

#include <nghttp2/nghttp2.h>

#include <map>

#include "os/callback_guard.hpp"
#include "traffic/client.hpp"
#include "traffic/connection.hpp"

// HTTP/2 and gRPC on nghttp2. libcurl hides GOAWAY and retries refused streams.
namespace stopdrill {

class Http2Stream;

/// One connection. It answers PINGs, and closes with its last stream, unless it is kept and got no GOAWAY.
class Http2Connection {
 public:
  Http2Connection(Client& client, const HttpRequest& first);
  Http2Connection(const Http2Connection&) = delete;

  /// Returns the stream's id.
  int open(Http2Stream& stream, const std::vector<nghttp2_nv>& headers, bool has_body);
  void resume(int id);
  /// No more callbacks for this stream; it is cancelled if it is still open.
  void forget(int id) noexcept;
  /// Whether to stay open with no stream. If not, an idle connection closes now.
  void keep(bool kept);

  /// Asks for an acknowledgement of all that has been queued so far, and gives its number.
  unsigned request_ack();
  unsigned acks() const { return acks_; }

  bool has_room() const;
  bool is_idle() const { return !connection_.closed() && streams_.empty(); }
  bool is_closed() const { return connection_.closed(); }
  bool used() const { return used_; }
  bool got_goaway() const { return got_goaway_; }

 private:
  /// Runs the body of a callback, and gives nghttp2's code for the result.
  int guard(auto work) { return guard_.run(work) ? 0 : NGHTTP2_ERR_CALLBACK_FAILURE; }
  void close();
  Http2Stream* find(int id) const;
  void receive(std::string_view bytes);
  void on_frame(const nghttp2_frame& frame);
  void on_end(ConnectionEnd how);
  /// Flushes from the loop, since nghttp2 must not be entered from its own callbacks.
  void flush_soon() { flush_timer_.set(Instant()); }
  void flush();
  void send_queued();

  Client& client_;
  Connection connection_;
  Timer flush_timer_;
  CallbackGuard guard_;
  std::unique_ptr<nghttp2_session, decltype(&nghttp2_session_del)> session_{nullptr, nghttp2_session_del};
  std::map<int, Http2Stream*> streams_;
  std::vector<std::pair<int, std::uint32_t>> closed_streams_;
  unsigned settings_sent_ = 0;
  unsigned acks_ = 0;
  bool used_ = false;
  bool wants_ack_ = false;
  bool got_goaway_ = false;
  bool kept_ = false;
};

/// One request or call.
class Http2Stream : public Exchange {
 public:
  Http2Stream(Client& client, const RequestOptions& options, const HttpRequest& request,
              std::shared_ptr<Http2Connection> connection);
  ~Http2Stream() override { Http2Stream::disconnect(); }

  bool is_proved_read(Sockets* sockets) override;

  // For the connection.
  ssize_t write_body(std::uint8_t* buffer, std::size_t room, std::uint32_t* flags) noexcept;
  void on_header(std::string_view name, std::string_view value);
  using Exchange::lose;
  using Exchange::take_body;
  void on_response_end() { response_ended_ = true; }
  /// Whether it needs nothing more from the server.
  bool is_answered() const;
  void on_closed(std::uint32_t error);

 private:
  void end_hold() override { connection_->resume(id_); }
  void disconnect() override { connection_->forget(id_); }
  std::size_t sendable() const;

  std::shared_ptr<Http2Connection> connection_;
  std::shared_ptr<const std::string> sent_body_;
  std::size_t offset_ = 0;
  std::optional<unsigned> awaited_ack_;
  int id_ = 0;
  bool is_call_;
  bool response_ended_ = false;
};

}  // namespace stopdrill
