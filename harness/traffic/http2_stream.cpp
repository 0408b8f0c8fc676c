#include <curl/curl.h>

#include <charconv>
#include <cstring>

#include "traffic/http2.hpp"

namespace stopdrill {
namespace {

/// A gRPC message as it is sent: a zero for "not compressed", its length, and its bytes.
std::shared_ptr<const std::string> framed(const std::string& message) {
  std::string bytes(1, '\0');
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(message.size() >> shift);
  return std::make_shared<std::string>(bytes + message);
}

using Fields = std::vector<std::pair<std::string, std::string>>;

Fields fields_of(const HttpRequest& request, const Client& client, bool is_call) {
  const std::string* host = request.header("Host");
  Fields fields{{":method", is_call ? "POST" : request.method},
                {":scheme", client.route.tls ? "https" : "http"},
                {":authority", host ? *host : request.authority},
                {":path", request.path.empty() ? "/grpc.health.v1.Health/Check" : request.path}};
  for (const auto& [name, value] : request.headers)
    if (!value.empty() && &value != host && &value != request.header("Connection"))
      fields.emplace_back(name, value);
  return fields;
}

int number(std::string_view text) {
  int value = -1;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

class Http2Client : public Client {
 public:
  explicit Http2Client(const Setup& setup) : Client(setup) {}

  std::unique_ptr<Exchange> begin(const RequestOptions& options) override {
    std::erase_if(connections_, [](const auto& connection) { return connection->is_closed(); });
    const HttpRequest request = request_for(options);
    if (!options.reuse || !can_reuse())
      connections_.push_back(std::make_shared<Http2Connection>(*this, request));
    if (options.keep) connections_.back()->keep(true);
    return std::make_unique<Http2Stream>(*this, options, request, connections_.back());
  }

  bool can_hold(HoldKind hold) const override {
    return traits_of(hold).withheld == Withheld::nothing || traits_of(hold).withheld == Withheld::body;
  }

  int idle_connections() override {
    return static_cast<int>(
        std::ranges::count_if(connections_, [](const auto& one) { return one->is_idle(); }));
  }

  bool can_reuse() override { return !connections_.empty() && connections_.back()->has_room(); }

  void close_idle() override {
    for (const auto& connection : connections_) connection->keep(false);
  }

 private:
  std::vector<std::shared_ptr<Http2Connection>> connections_;
};

}  // namespace

std::unique_ptr<Client> open_http2(const Client::Setup& setup) {
  return std::make_unique<Http2Client>(setup);
}

Http2Stream::Http2Stream(Client& client, const RequestOptions& options, const HttpRequest& request,
                         std::shared_ptr<Http2Connection> connection)
    : Exchange(client, options), connection_(std::move(connection)), is_call_(client.is_call(options)) {
  sent_body_ = is_call_ ? framed(request.body ? *request.body : "") : request.body;
  work.reused = connection_->used();

  Fields fields = fields_of(request, client, is_call_);
  std::vector<nghttp2_nv> headers;
  const auto bytes = [](std::string& text) { return reinterpret_cast<std::uint8_t*>(text.data()); };
  for (auto& [name, value] : fields)
    headers.push_back({bytes(name), bytes(value), name.size(), value.size()});
  id_ = connection_->open(*this, headers, sent_body_ != nullptr);
}

std::size_t Http2Stream::sendable() const {
  if (!sent_body_) return 0;
  return withheld() == Withheld::body ? sent_body_->size() / 2 : sent_body_->size();
}

ssize_t Http2Stream::write_body(std::uint8_t* buffer, std::size_t room, std::uint32_t* flags) noexcept {
  const std::size_t size = std::min(room, sendable() - offset_);
  std::memcpy(buffer, sent_body_->data() + offset_, size);
  offset_ += size;
  if (offset_ == sent_body_->size())
    *flags |= NGHTTP2_DATA_FLAG_EOF;
  else if (size == 0)
    return NGHTTP2_ERR_DEFERRED;
  return static_cast<ssize_t>(size);
}

bool Http2Stream::is_proved_read(Sockets* /*sockets*/) {
  if (work.answered) return true;
  if (!awaited_ack_ && offset_ >= sendable()) awaited_ack_ = connection_->request_ack();
  return awaited_ack_ && connection_->acks() >= *awaited_ack_;
}

void Http2Stream::on_header(std::string_view name, std::string_view value) {
  if (name == ":status") work.status = number(value);
  if (work.status < 200) return;
  begin_response();
  if (name == "grpc-status") work.grpc_status = number(value);
  // Cut only between words: part of a secret would not be recognised as one.
  if (name == "grpc-message")
    work.detail = value.substr(0, value.size() > 400 ? value.rfind(' ', 400) + 1 : value.size());
  take_header(name, value);
}

bool Http2Stream::is_answered() const {
  return response_ended_ || (options_.close_after_head && work.length > 0);
}

void Http2Stream::on_closed(std::uint32_t error) {
  work.close_notice = connection_->got_goaway();
  if (is_answered()) {
    if (!is_call_ || work.grpc_status || work.status != 200 || !response_ended_)
      return finish(Outcome::completed, CURLE_OK);
    work.detail = "the call ended without a grpc-status";
    return finish(Outcome::truncated, CURLE_OK);
  }
  // nghttp2 closes the streams above a GOAWAY's last id in this way too.
  if (error == NGHTTP2_REFUSED_STREAM)
    return lose(ConnectionEnd::refused, "refused, or past GOAWAY: safe to retry");
  fail(CURLE_HTTP2_STREAM, std::string("RST_STREAM ") + nghttp2_http2_strerror(error));
}

}  // namespace stopdrill
