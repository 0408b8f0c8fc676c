// One HTTP/1.1 request on a `Connection`. It sends what libcurl would, and ends with the same curl code.
#include <fmt/format.h>
#include <sys/ioctl.h>

#include <charconv>

#include "history/thresholds.hpp"
#include "traffic/http1.hpp"

namespace stopdrill {
namespace {

/// A body up to this size is copied behind the head, so that one write sends both. A larger one is shared.
constexpr std::size_t small_body = 8192;
/// How long libcurl waits for a 100 Continue.
constexpr Duration continue_wait = 1s;

std::string head_of(const HttpRequest& request) {
  std::string head = request.method + ' ';
  // libcurl encodes the bytes beyond ASCII in the path, but not in the query.
  const std::size_t query = request.path.find('?');
  for (std::size_t at = 0; at < request.path.size(); ++at) {
    const auto byte = static_cast<unsigned char>(request.path[at]);
    byte >= 0x80 && at < query ? head += fmt::format("%{:x}", byte) : head += request.path[at];
  }
  head += " HTTP/1.1\r\n";
  if (!request.header("Host")) head += "Host: " + request.authority + "\r\n";
  for (const auto& [name, value] : request.headers)
    if (!value.empty()) head.append(name).append(": ").append(value).append("\r\n");
  return head + "\r\n";
}

/// Reads the number at the start of `text`, and returns whether there is one.
bool read_number(std::string_view text, auto& number, int base = 10) {
  return std::from_chars(text.data(), text.data() + text.size(), number, base).ec == std::errc();
}

/// Beast's parser is not used: it rejects much that libcurl accepts, such as a bare LF or an odd header name.
class RawExchange : public Http1Exchange {
 public:
  /// `socket` is a `PendingSocket`, or an idle `Connection` to take over.
  template <class Source>
  RawExchange(Http1Client& client, const RequestOptions& options, Source&& socket)
      : Http1Exchange(client, options),
        pool_(client),
        connection_(client.loop, std::forward<Source>(socket),
                    {.data = [this](std::string_view bytes) { receive(bytes); },
                     .end = [this](ConnectionEnd how) { on_end(how); }}) {
    const HttpRequest request = client.request_for(options);
    work.reused = connection_.flushed();
    if (!work.reused) client.secure(connection_, request, "http/1.1");
    send(request);
  }

  bool is_proved_read(Sockets* sockets) override {
    const bool sent = connection_.flushed() && (!continue_timer_ || withheld() == Withheld::head);
    return work.answered || (sent && sockets && sockets->has_read(connection_.fd(), client_.route.address));
  }

  bool blocks_response(Sockets& sockets, std::uint64_t length) override {
    int unread = 0;
    if (::ioctl(connection_.fd(), FIONREAD, &unread) != 0) return false;
    const std::uint64_t arrived = received_ + static_cast<std::uint64_t>(unread);
    if (client_.route.address.is_unix()) return arrived < length;
    const auto server_end = sockets.connection(client_.route.address, Address::near_end(connection_.fd()));
    return server_end && arrived + server_end->unsent < length;
  }

 private:
  enum class Line { status, header, chunk_size, chunk_end, trailer };

  void send(const HttpRequest& request) {
    const std::string_view body = request.body ? std::string_view(*request.body) : "";
    const bool chunked = request.body && request.is_chunked();
    const std::string before = chunked && !body.empty() ? fmt::format("{:x}\r\n", body.size()) : "";
    const std::string after = !chunked ? "" : body.empty() ? "0\r\n\r\n" : "\r\n0\r\n\r\n";
    is_head_request_ = request.method == "HEAD";
    after_head_ = before.size() + body.size() + after.size();
    if (withheld() == Withheld::head) withheld_bytes_ = after_head_ + 2;
    if (withheld() == Withheld::body) withheld_bytes_ = body.size() - body.size() / 2 + after.size();
    if (request.body && request.header_has("Expect", "100-continue"))
      continue_timer_.emplace(client_.loop, [this] { stop_awaiting_continue(); }).set(continue_wait);
    update_hold();

    std::string first = head_of(request) + before;
    if (body.size() <= small_body) return connection_.send(first.append(body).append(after));
    connection_.send(first);
    connection_.send(request.body);
    connection_.send(after);
  }

  void update_hold() {
    connection_.withhold(std::max(work.released ? 0 : withheld_bytes_, continue_timer_ ? after_head_ : 0));
  }

  void stop_awaiting_continue() {
    continue_timer_.reset();
    update_hold();
  }

  void end_hold() override {
    if (work.withheld() == Withheld::reading) widen_window(connection_.fd());
    connection_.pause(false);
    update_hold();
  }

  void receive(std::string_view bytes) {
    received_ += bytes.size();
    connection_.pause(withheld() == Withheld::reading);
    while (!done() && !bytes.empty())
      bytes.remove_prefix(content_left_ > 0 ? read_content(bytes) : read_line(bytes));
  }

  // These two return how many bytes they took.

  std::size_t read_content(std::string_view bytes) {
    bytes = bytes.substr(0, content_left_);
    take_content(bytes);
    content_left_ -= bytes.size();
    if (content_left_ == 0 && !is_chunked_) on_last_byte();
    return bytes.size();
  }

  std::size_t read_line(std::string_view bytes) {
    const std::size_t size = std::min(bytes.find('\n'), bytes.size() - 1) + 1;
    line_ += bytes.substr(0, size);
    if (next_ == Line::status && !std::string_view("http/").starts_with(lower(line_.substr(0, 5)))) {
      fail(CURLE_UNSUPPORTED_PROTOCOL, not_http);
    } else if (line_.size() >= longest_head || is_head_too_long()) {
      fail(CURLE_WRITE_ERROR, endless_head);
    } else if (line_.ends_with('\n')) {
      const std::string line = std::exchange(line_, {});
      const auto text = std::string_view(line).substr(0, line.find_last_not_of("\r\n") + 1);
      has_head() ? on_chunk_line(text) : on_head_line(text);
    }
    return size;
  }

  void on_head_line(std::string_view line) {
    if (next_ == Line::status) {
      const std::size_t digits = std::min(line.find_first_not_of(' ', line.find(' ')), line.size());
      if (!read_number(line.substr(digits), work.status)) return fail(CURLE_UNSUPPORTED_PROTOCOL, not_http);
      stays_open_ = !line.starts_with("HTTP/1.0");
    }
    next_ = line.empty() ? Line::status : Line::header;
    take_head_line(line);
    if (work.status == 100) stop_awaiting_continue();
    if (!work.answered) return;

    const auto [name, value] = split_header(lower(line));
    if (name == "connection") stays_open_ |= value.find("keep-alive") != value.npos;
    if (name == "transfer-encoding") is_chunked_ |= value.find("chunked") != value.npos;
    if (name == "content-length" && !length_ && !is_chunked_ && !read_number(value, length_.emplace()))
      return fail(CURLE_WEIRD_SERVER_REPLY, not_http);
    if (!has_head()) return;

    next_ = Line::chunk_size;
    if (!is_chunked_) content_left_ = length_.value_or(UINT64_MAX);
    const bool has_no_body =
        is_head_request_ || work.status == 101 || work.status == 204 || work.status == 304;
    if (has_no_body || (!is_chunked_ && content_left_ == 0)) return on_last_byte();
    if (has_enough()) complete();
  }

  void on_chunk_line(std::string_view line) {
    if (next_ == Line::trailer) {
      line.empty() ? on_last_byte() : take_head_line(line);
    } else if (next_ == Line::chunk_size && read_number(line, content_left_, 16)) {
      next_ = content_left_ > 0 ? Line::chunk_end : Line::trailer;
    } else if (next_ == Line::chunk_end && line.empty()) {
      next_ = Line::chunk_size;
    } else {
      fail(CURLE_RECV_ERROR, "");
    }
  }

  void on_last_byte() {
    const bool all_sent = connection_.flushed() && connection_.unsent() == 0;
    if (options_.keep && all_sent && stays_open_ && !work.close_notice)
      pool_.keep(std::make_unique<Connection>(client_.loop, std::move(connection_), Connection::Handlers()));
    complete();
  }

  void on_end(ConnectionEnd how) {
    const bool closed = how == ConnectionEnd::closed;
    if (work.answered && !length_ && !is_chunked_) {
      // A server that never reads the body that we withheld causes a reset by closing, after a good response.
      if (has_head() && (closed || work.withheld() == Withheld::body)) return complete();
      // To libcurl, a head that is cut before it has given a length is a success.
      if (closed) return finish(Outcome::truncated, CURLE_OK);
    }
    lose(how, connection_.failure());
  }

  void disconnect() override {
    connection_.close();
    continue_timer_.reset();
  }

  Http1Client& pool_;
  Connection connection_;
  std::size_t after_head_ = 0;           ///< How many bytes of the request follow its head.
  std::size_t withheld_bytes_ = 0;       ///< How many at its end wait for the hold's release.
  std::optional<Timer> continue_timer_;  ///< Set while the body waits for a 100 Continue.
  std::uint64_t received_ = 0;
  std::string line_;  ///< The start of a line whose end has not come yet.
  Line next_ = Line::status;
  std::optional<std::uint64_t> length_;  ///< The response's Content-Length.
  std::uint64_t content_left_ = 0;       ///< Of the body, or of its current chunk.
  bool is_chunked_ = false;
  bool is_head_request_ = false;
  bool stays_open_ = false;
};

}  // namespace

std::unique_ptr<Exchange> Http1Client::begin_raw(const RequestOptions& options,
                                                 std::unique_ptr<Connection> idle) {
  if (idle) return std::make_unique<RawExchange>(*this, options, std::move(*idle));
  const bool is_bulk = options.hold == HoldKind::none && scenario.concurrency > threshold::large_load;
  if (is_bulk) return std::make_unique<RawExchange>(*this, options, dialer_.next(options.more_to_follow));
  const Tuning tuning =
      traits_of(options.hold).withheld == Withheld::reading ? Tuning::small_window : Tuning::usual;
  return std::make_unique<RawExchange>(*this, options, dial(route.address, tuning));
}

}  // namespace stopdrill
