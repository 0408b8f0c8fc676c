// One HTTP/1.1 request on a `Connection`. It sends what libcurl would, and ends with the same curl code.
#include <fmt/format.h>
#include <sys/ioctl.h>

#include <array>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <charconv>

#include "history/thresholds.hpp"
#include "traffic/http1.hpp"

namespace stopdrill {
namespace {

namespace http = boost::beast::http;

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

/// Beast's parser, which finds the end of a body. It rejects much that libcurl accepts, such as a bare LF or
/// an odd header name. So it is given only the lines that decide the length, written again in their strict
/// form.
struct BodyParser : http::response_parser<http::buffer_body> {
  BodyParser() {
    body_limit(UINT64_MAX);
    on_chunk_header(*this);
  }
  void operator()(std::uint64_t size, boost::beast::string_view, boost::system::error_code&) {
    chunk_left = size;
  }

  std::uint64_t chunk_left = 0;
};

class RawExchange : public Http1Exchange {
 public:
  /// `socket` is a `PendingSocket`, or an idle `Connection` to take over.
  template <class Source>
  RawExchange(Http1Client& client, const RequestOptions& options, Source&& socket)
      : Http1Exchange(client, options),
        pool_(client),
        connection_(client.loop, std::forward<Source>(socket),
                    {.data = [this](std::string_view bytes) { receive(bytes); },
                     .end = [this](Connection::End how) { on_end(how); }}) {
    const HttpRequest request = client.request_for(options);
    work.reused = connection_.flushed();
    if (!work.reused) client.secure(connection_, request, "http/1.1");
    send(request);
  }

  bool prove(Sockets* sockets) override {
    const bool sent = connection_.flushed() && (!continue_timer_ || withheld() == Withheld::head);
    return work.answered || (sent && sockets && sockets->has_read(connection_.fd(), client_.route.address));
  }

  bool pins(Sockets& sockets, std::uint64_t length) override {
    int unread = 0;
    if (::ioctl(connection_.fd(), FIONREAD, &unread) != 0) return false;
    const std::uint64_t arrived = received_ + static_cast<std::uint64_t>(unread);
    if (client_.route.address.is_unix()) return arrived < length;
    const auto server_end = sockets.connection(client_.route.address, Address::near_end(connection_.fd()));
    return server_end && arrived + server_end->unsent < length;
  }

 private:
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
    if (traits_of(work.hold).withheld == Withheld::reading) widen_window(connection_.fd());
    connection_.pause(false);
    update_hold();
  }

  void receive(std::string_view bytes) {
    received_ += bytes.size();
    connection_.pause(withheld() == Withheld::reading);
    while (!done() && !bytes.empty()) {
      const bool is_content = parser_ && (!parser_->chunked() || parser_->chunk_left > 0);
      bytes.remove_prefix(is_content ? read_content(bytes) : read_line(bytes));
      if (!done() && parser_ && (parser_->is_done() || has_enough())) complete();
    }
  }

  // These two return how many bytes they took.

  std::size_t read_content(std::string_view bytes) {
    std::array<char, 16384> content;
    parser_->get().body() = {.data = content.data(), .size = content.size()};
    boost::system::error_code error;
    const std::size_t size = parser_->put(boost::asio::buffer(bytes, content.size()), error);
    parser_->chunk_left -= std::min<std::uint64_t>(parser_->chunk_left, size);
    take_content({content.data(), size});
    return size;
  }

  std::size_t read_line(std::string_view bytes) {
    const std::size_t size = std::min(bytes.find('\n'), bytes.size() - 1) + 1;
    line_ += bytes.substr(0, size);
    if (!in_head_ && !parser_ && !std::string_view("http/").starts_with(lower(line_.substr(0, 5)))) {
      fail(CURLE_UNSUPPORTED_PROTOCOL, not_http);
    } else if (line_.size() >= longest_head || is_head_too_long()) {
      fail(CURLE_WRITE_ERROR, endless_head);
    } else if (line_.ends_with('\n')) {
      const std::string line = std::exchange(line_, {});
      const auto text = std::string_view(line).substr(0, line.find_last_not_of("\r\n") + 1);
      parser_ ? on_chunk_line(text) : on_head_line(text);
    }
    return size;
  }

  void on_head_line(std::string_view line) {
    if (!in_head_) {
      const std::size_t digits = std::min(line.find_first_not_of(' ', line.find(' ')), line.size());
      if (std::from_chars(line.data() + digits, line.data() + line.size(), work.status).ec != std::errc())
        return fail(CURLE_UNSUPPORTED_PROTOCOL, not_http);
      stays_open_ = !line.starts_with("HTTP/1.0");
      framing_.clear();
    }
    in_head_ = !line.empty();
    take_head_line(line);
    const auto [name, value] = split_header(lower(line));
    if (name == "connection") stays_open_ |= value.find("keep-alive") != value.npos;
    if (name == "content-length" && framing_.empty()) framing_ = name + ": " + value + "\r\n";
    if (name == "transfer-encoding" && value.find("chunked") != value.npos) framing_ = name + ": chunked\r\n";
    if (work.status == 100) stop_awaiting_continue();
    if (!has_head()) return;

    parser_ = std::make_unique<BodyParser>();
    parser_->skip(is_head_request_);
    framing_ = fmt::format("HTTP/1.1 {} \r\n{}\r\n", work.status, framing_);
    if (!parse_framing()) fail(CURLE_WEIRD_SERVER_REPLY, not_http);
  }

  /// Takes a chunk's size, the empty line after a chunk, or a trailer.
  void on_chunk_line(std::string_view line) {
    const std::string_view size = line.substr(0, line.find_first_of("; \t"));
    if (size.find(':') != size.npos) return take_head_line(line);
    framing_.append(size).append("\r\n");
    if (!parse_framing()) fail(CURLE_RECV_ERROR, "");
  }

  bool parse_framing() {
    boost::system::error_code error;
    framing_.erase(0, parser_->put(boost::asio::buffer(framing_), error));
    return (!error || error == http::error::need_more) && framing_.size() < longest_head;
  }

  void on_end(Connection::End how) {
    work.detail = connection_.failure();
    if (how == Connection::End::refused) return refuse();
    // A server that never reads the body that we withheld causes a reset by closing, after a good response.
    const bool closed = how == Connection::End::closed;
    if (parser_ && parser_->need_eof() && (closed || traits_of(work.hold).withheld == Withheld::body))
      return complete();
    // To libcurl, a head that is cut before it has given a length is a success.
    if (closed && work.answered && !parser_ && framing_.empty()) return finish(Outcome::truncated, CURLE_OK);
    lose(!closed);
  }

  void disconnect() override {
    const bool all_sent = connection_.flushed() && connection_.unsent() == 0;
    if (options().keep && all_sent && parser_ && parser_->is_done() && stays_open_ && !work.close_notice)
      pool_.keep(std::make_unique<Connection>(client_.loop, std::move(connection_), Connection::Handlers()));
    connection_.close();  // NOLINT(bugprone-use-after-move): one that was taken over is closed.
    continue_timer_.reset();
    parser_.reset();
  }

  Http1Client& pool_;
  Connection connection_;
  std::size_t after_head_ = 0;           ///< How many bytes of the request follow its head.
  std::size_t withheld_bytes_ = 0;       ///< How many at its end wait for the hold's release.
  std::optional<Timer> continue_timer_;  ///< Set while the body waits for a 100 Continue.
  std::uint64_t received_ = 0;
  std::string line_;                    ///< The start of a line whose end has not come yet.
  std::string framing_;                 ///< Lines for the parser that it has not taken yet.
  std::unique_ptr<BodyParser> parser_;  ///< Made when the response's head is complete.
  bool is_head_request_ = false;
  bool in_head_ = false;
  bool stays_open_ = false;
};

}  // namespace

std::unique_ptr<Exchange> Http1Client::begin_raw(const RequestOptions& options,
                                                 std::unique_ptr<Connection> idle) {
  if (idle) return std::make_unique<RawExchange>(*this, options, std::move(*idle));
  const bool stalls = traits_of(options.hold).withheld == Withheld::reading;
  return std::make_unique<RawExchange>(
      *this, options,
      is_held(options.hold) || scenario.concurrency <= threshold::large_load
          ? dial(route.address, stalls ? Tuning::small_window : Tuning::usual)
          : dialer_.next(options.following));
}

}  // namespace stopdrill
