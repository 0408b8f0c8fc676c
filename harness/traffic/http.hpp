#pragma once

#include "os/curl.hpp"
#include "traffic/client.hpp"
#include "traffic/gate.hpp"

namespace stopdrill {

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

/// HTTP/1.1, with or without TLS, and server-sent events, through libcurl.
class HttpClient : public Client {
 public:
  explicit HttpClient(const Setup& setup) : Client(setup) {}

  std::unique_ptr<Exchange> begin(const Ask& ask) override;
  bool can_hold(Hold hold) const override;
  int idle_connections() override;
  void hang_up() override { idle_.clear(); }

  /// A multi handle with room: the cost of ending a transfer grows with the number beside it.
  Transfers& transfers();
  /// An open connection, or null.
  std::unique_ptr<KeptConnection> take_kept();
  void keep(std::unique_ptr<KeptConnection> kept) { idle_.push_back(std::move(kept)); }

 private:
  std::vector<std::unique_ptr<Transfers>> shards_;
  std::vector<std::unique_ptr<KeptConnection>> idle_;
};

}  // namespace stopdrill
