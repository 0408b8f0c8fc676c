#include "traffic/http.hpp"

#include <poll.h>

namespace stopdrill {

void Http1Exchange::take_content(std::string_view bytes) {
  take_body(bytes);
  if (client_.route.protocol == Protocol::sse && !ask().probe && work.event_stream) events_.feed(bytes);
}

void Http1Exchange::complete() {
  if (events_.between_events()) return finish(Outcome::completed, CURLE_OK);
  work.detail = "the stream ended inside an event";
  finish(Outcome::truncated, CURLE_OK);
}

KeptConnection::KeptConnection() : share(curl_share_init()) {
  curl_share_setopt(share, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
}

KeptConnection::~KeptConnection() { curl_share_cleanup(share); }

bool KeptConnection::is_open() const {
  pollfd state{fd, POLLRDHUP, 0};
  return fd >= 0 && ::poll(&state, 1, 0) == 0;
}

std::unique_ptr<Exchange> HttpClient::begin(const RequestOptions& ask) {
  // Each connection of a crowd holds its own copy of the request.
  const bool is_simple = !ask.probe && ask.hold == HoldKind::none && !ask.keep &&
                         (!scenario.request().data || (scenario.request().data->size() <= 8192 &&
                                                       !request().header("Transfer-Encoding")));
  if (is_crowd() && is_simple && (!ask.reuse || idle_connections() == 0))
    return begin_in_crowd(*this, ask, dialler_.next(ask.following));
  return begin_by_libcurl(*this, ask);
}

bool HttpClient::can_hold(HoldKind hold) const {
  if (route.protocol == Protocol::sse) return hold == HoldKind::none;
  // libcurl cannot send a body and expect none.
  return hold != HoldKind::body || scenario.request().method != "HEAD";
}

int HttpClient::idle_connections() {
  std::erase_if(idle_, [](const auto& kept) { return !kept->is_open(); });
  return static_cast<int>(idle_.size());
}

std::unique_ptr<KeptConnection> HttpClient::take_kept() {
  if (idle_connections() == 0) return nullptr;
  auto kept = std::move(idle_.back());
  idle_.pop_back();
  return kept;
}

Transfers& HttpClient::transfers() {
  constexpr std::size_t shard_size = 256;
  if (shards_.empty() || shards_.back()->size() >= shard_size)
    shards_.push_back(std::make_unique<Transfers>(loop));
  return *shards_.back();
}

std::unique_ptr<Client> open_http(const Client::Setup& setup) { return std::make_unique<HttpClient>(setup); }

}  // namespace stopdrill
