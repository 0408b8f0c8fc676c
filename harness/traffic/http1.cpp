#include "traffic/http1.hpp"

#include <poll.h>

#include "history/thresholds.hpp"

namespace stopdrill {
namespace {

bool is_open(int fd) {
  pollfd state{fd, POLLRDHUP, 0};
  return fd >= 0 && ::poll(&state, 1, 0) == 0;
}

template <class Idle>
std::unique_ptr<Idle> take_newest(std::vector<std::unique_ptr<Idle>>& pool) {
  if (pool.empty()) return nullptr;
  auto newest = std::move(pool.back());
  pool.pop_back();
  return newest;
}

}  // namespace

void Http1Exchange::take_head_line(std::string_view line) {
  head_length_ += line.size() + 2;
  // Another response follows a 100 Continue or the like.
  if (work.status < 200 && work.status != 101) return;
  begin_response();
  has_head_ |= line.empty();
  const auto [name, value] = split_header(line);
  take_header(name, value);
}

void Http1Exchange::take_content(std::string_view bytes) {
  take_body(bytes);
  if (client_.route.protocol == Protocol::sse && !options_.probe && work.event_stream) events_.feed(bytes);
}

void Http1Exchange::complete() {
  if (events_.between_events()) return finish(Outcome::completed, CURLE_OK);
  work.detail = "the stream ended inside an event";
  finish(Outcome::truncated, CURLE_OK);
}

std::unique_ptr<Exchange> Http1Client::begin(const RequestOptions& options) {
  // libcurl would silently retry on an idle connection that has closed, so those are dropped first.
  const bool reuses = options.reuse && idle_connections() > 0;
  if (reuses && !raw_idle_.empty()) return begin_raw(options, take_newest(raw_idle_));

  const bool needs_raw = options.holdable || traits_of(options.hold).withheld != Withheld::nothing ||
                         (route.tls && !libcurl_uses_openssl());
  const bool is_bulk = scenario.concurrency > threshold::large_load && !options.probe && !options.keep;
  if (needs_raw || (is_bulk && !reuses)) return begin_raw(options, nullptr);
  return begin_by_libcurl(options, reuses ? take_newest(curl_idle_) : nullptr);
}

bool Http1Client::can_hold(HoldKind hold) const {
  if (route.protocol == Protocol::sse) return hold == HoldKind::none;
  // A HEAD request has no body to withhold.
  return traits_of(hold).withheld != Withheld::body ||
         std::ranges::count(scenario.requests, "HEAD", &Request::method) == 0;
}

int Http1Client::idle_connections() {
  std::erase_if(curl_idle_, [](const auto& idle) { return !is_open(idle->fd); });
  std::erase_if(raw_idle_, [](const auto& idle) { return !is_open(idle->fd()); });
  return static_cast<int>(curl_idle_.size() + raw_idle_.size());
}

void Http1Client::close_idle() {
  curl_idle_.clear();
  raw_idle_.clear();
}

std::unique_ptr<Client> open_http1(const Client::Setup& setup) {
  return std::make_unique<Http1Client>(setup);
}

}  // namespace stopdrill
