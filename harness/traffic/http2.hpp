#pragma once

#include <nghttp2/nghttp2.h>

#include <map>

#include "traffic/client.hpp"
#include "traffic/connection.hpp"

// HTTP/2 and gRPC on nghttp2. libcurl hides GOAWAY and retries refused streams.
namespace stopdrill {

class Http2Stream;

/// One connection. It answers PINGs, and closes when told to go away and it has no stream left.
class Http2Connection {
 public:
  explicit Http2Connection(Client& client);
  Http2Connection(const Http2Connection&) = delete;

  /// Returns the stream's id.
  int open(Http2Stream& stream, const std::vector<nghttp2_nv>& headers, bool has_body);
  void resume(int id);
  /// No more callbacks for this stream; it is cancelled if it is still open.
  void forget(int id);
  void close();

  /// Asks for an acknowledgement of all that has been queued so far, and gives its number.
  unsigned next_receipt();
  unsigned receipts() const { return receipts_; }

  bool has_room() const;
  bool is_idle() const { return !wire_.closed() && streams_.empty(); }
  bool is_closed() const { return wire_.closed(); }
  bool used() const { return opened_ > 0; }
  bool told_to_go() const { return told_to_go_; }
  bool keep = false;

 private:
  Http2Stream* find(int id) const;
  void receive(std::string_view bytes);
  void on_frame(const nghttp2_frame& frame);
  void on_end(Connection::End how);
  /// From the loop, since nghttp2 must not be entered from its own callbacks.
  void flush_soon() { flusher_.set(Instant()); }
  void flush();
  void send_queued();

  Client& client_;
  Connection wire_;
  Timer flusher_;
  std::unique_ptr<nghttp2_session, decltype(&nghttp2_session_del)> session_{nullptr, nghttp2_session_del};
  std::map<int, Http2Stream*> streams_;
  std::vector<std::pair<int, std::uint32_t>> closed_streams_;
  unsigned opened_ = 0;
  unsigned asked_ = 0;
  unsigned receipts_ = 0;
  bool wants_receipt_ = false;
  bool told_to_go_ = false;
};

/// One request or call.
class Http2Stream : public Exchange {
 public:
  Http2Stream(Client& client, const RequestOptions& ask, std::shared_ptr<Http2Connection> connection);
  ~Http2Stream() override { Http2Stream::disconnect(); }

  bool prove(Sockets* sockets) override;

  // For the connection.
  ssize_t write_body(std::uint8_t* buffer, std::size_t room, std::uint32_t* flags);
  void on_header(std::string_view name, std::string_view value);
  void on_data(std::string_view bytes) { take_body(bytes); }
  void on_response_end() { response_ended_ = true; }
  /// Whether it needs nothing more from the server.
  bool is_answered() const;
  void on_closed(std::uint32_t error);
  void on_lost(Connection::End how, const std::string& why);

 private:
  void send_rest() override;
  void disconnect() override;
  std::size_t sendable() const;

  std::shared_ptr<Http2Connection> connection_;
  std::shared_ptr<const std::string> sent_body_;
  std::size_t offset_ = 0;
  std::optional<unsigned> receipt_;
  int id_ = 0;
  bool is_call_;
  bool response_ended_ = false;
};

}  // namespace stopdrill
