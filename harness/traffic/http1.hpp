#pragma once

#include "os/curl.hpp"
#include "traffic/client.hpp"
#include "traffic/connection.hpp"
#include "traffic/event_stream.hpp"

// HTTP/1.1, with or without TLS, and server-sent events. libcurl sends the ordinary requests. Held requests
// and large loads are written on a `Connection`: libcurl cannot stop inside a head, does not notice a closed
// connection while it is paused, and takes twice the time and five times the memory.
namespace stopdrill {

/// What an HTTP/1.1 response means, whether libcurl reads it or we do.
class Http1Exchange : public Exchange {
 protected:
  static constexpr std::size_t longest_head = 1 << 18;
  static constexpr const char* endless_head = "a response head that has no end";
  static constexpr const char* not_http = "an answer that is not HTTP";

  using Exchange::Exchange;
  /// Takes a line of a head or a trailer, without its line ending. `work.status` must be set before.
  void take_head_line(std::string_view line);
  bool has_head() const { return has_head_; }
  bool is_head_too_long() const { return head_length_ >= longest_head; }
  /// Whether an event stream has begun, and `close_after_head` asks for nothing more.
  bool has_enough() const { return has_head_ && options_.close_after_head && work.event_stream; }
  void take_content(std::string_view bytes);
  /// The response has ended as HTTP says that it should.
  void complete();

 private:
  EventStream events_;
  std::size_t head_length_ = 0;
  bool has_head_ = false;
};

/// A libcurl connection that outlasts its request. Its own share handle makes libcurl reuse exactly this one.
struct CurlConnection {
  CurlConnection() { curl_share_setopt(share, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT); }
  CurlConnection(const CurlConnection&) = delete;
  ~CurlConnection() { curl_share_cleanup(share); }

  CURLSH* const share = curl_share_init();
  int fd = -1;  ///< -1 once libcurl has closed it.
};

class Http1Client : public Client {
 public:
  explicit Http1Client(const Setup& setup) : Client(setup), dialer_(route.address), transfers_(loop) {}

  std::unique_ptr<Exchange> begin(const RequestOptions& options) override;
  bool can_hold(HoldKind hold) const override;
  int idle_connections() override;
  void close_idle() override;

  /// Takes the connection of a finished request, for a later one.
  void keep(std::unique_ptr<CurlConnection> idle) { curl_idle_.push_back(std::move(idle)); }
  void keep(std::unique_ptr<Connection> idle) { raw_idle_.push_back(std::move(idle)); }

 private:
  // Each has its own source file. A null `idle` asks for a new connection.
  std::unique_ptr<Exchange> begin_by_libcurl(const RequestOptions&, std::unique_ptr<CurlConnection> idle);
  std::unique_ptr<Exchange> begin_raw(const RequestOptions&, std::unique_ptr<Connection> idle);

  BulkDialer dialer_;
  Transfers transfers_;
  std::vector<std::unique_ptr<CurlConnection>> curl_idle_;
  std::vector<std::unique_ptr<Connection>> raw_idle_;
};

}  // namespace stopdrill
