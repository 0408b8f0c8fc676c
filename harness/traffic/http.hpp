#pragma once

#include "history/thresholds.hpp"
#include "os/curl.hpp"
#include "traffic/client.hpp"
#include "traffic/event_stream.hpp"
#include "traffic/gate.hpp"

namespace stopdrill {

/// What an HTTP/1.1 response means, whichever library reads it.
class Http1Exchange : public Exchange {
 protected:
  static constexpr std::size_t longest_head = 1 << 18;
  static constexpr const char* endless_head = "a response head that has no end";

  using Exchange::Exchange;
  /// Whether `work.status` is that of the response itself, and not of a 100 Continue or the like.
  bool is_final() const { return work.status >= 200 || work.status == 101; }
  /// After the head: whether that is all that was asked for.
  bool is_established() const { return ask().close_after_head && work.event_stream; }
  void take_content(std::string_view bytes);
  /// The response has ended as HTTP says that it should.
  void complete();

 private:
  EventStream events_;
};

/// One connection that outlasts its request. A share handle of its own makes libcurl reuse exactly it.
struct KeptConnection {
  KeptConnection();
  KeptConnection(const KeptConnection&) = delete;
  ~KeptConnection();
  /// libcurl would answer a closed idle connection with a silent retry, so we look first.
  bool is_open() const;

  CURLSH* share;
  int fd = -1;
  std::unique_ptr<Gate> gate;
};

/// HTTP/1.1, with or without TLS, and server-sent events.
class HttpClient : public Client {
 public:
  explicit HttpClient(const Setup& setup) : Client(setup), dialler_(route.address) {}

  std::unique_ptr<Exchange> begin(const RequestOptions& ask) override;
  bool can_hold(HoldKind hold) const override;
  int idle_connections() override;
  void hang_up() override { idle_.clear(); }

  /// Whether so many requests are wanted at once that the cost of each counts.
  bool is_crowd() const { return scenario.concurrency > threshold::large_load; }
  /// A multi handle with room: the cost of ending a transfer grows with the number beside it.
  Transfers& transfers();
  /// An open connection, or null.
  std::unique_ptr<KeptConnection> take_kept();
  void keep(std::unique_ptr<KeptConnection> kept) { idle_.push_back(std::move(kept)); }

 private:
  Dialler dialler_;
  std::vector<std::unique_ptr<Transfers>> shards_;
  std::vector<std::unique_ptr<KeptConnection>> idle_;
};

// One file each.
std::unique_ptr<Exchange> begin_by_libcurl(HttpClient& client, const RequestOptions& ask);
std::unique_ptr<Exchange> begin_in_crowd(Client& client, const RequestOptions& ask, Dialled dialled);

}  // namespace stopdrill
