// One request of a crowd, on a bare connection that is closed after it. libcurl would double its time and
// take five times its memory. Beast reads the response.
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "traffic/http.hpp"

namespace stopdrill {
namespace {

namespace http = boost::beast::http;
using Parser = http::response_parser<http::buffer_body>;

std::string bytes_of(const HttpRequest& request, const Client& client) {
  std::string bytes = request.method + ' ' + request.path + " HTTP/1.1\r\n";
  if (!request.header("Host")) bytes += "Host: " + client.authority() + "\r\n";
  for (const auto& [name, value] : request.headers)
    if (!value.empty()) bytes.append(name).append(": ").append(value).append("\r\n");
  return bytes.append("\r\n").append(request.body ? *request.body : "");
}

class CrowdExchange : public Http1Exchange {
 public:
  CrowdExchange(Client& client, const RequestOptions& ask, Dialled dialled)
      : Http1Exchange(client, ask),
        wire_(client.loop, std::move(dialled),
              {.data = [this](std::string_view bytes) { receive(bytes); },
               .end = [this](Connection::End how) { on_end(how); }}) {
    if (client.route.tls) wire_.secure(client, "http/1.1");
    wire_.send(bytes_of(client.request_for(ask), client));
  }

  bool prove(Sockets* sockets) override {
    return work.answered ||
           (wire_.flushed() && sockets && sockets->has_read(wire_.fd(), client_.route.address));
  }

 private:
  void receive(std::string_view bytes) {
    const std::string joined = std::exchange(unparsed_, {}).append(bytes);
    std::string_view rest = joined;
    while (!done() && !rest.empty() && (work.answered ? parse_body(rest) : parse_head(rest))) {
    }
    if (rest.size() >= longest_head) give_up(endless_head);
    if (!done()) unparsed_ = rest;
  }

  // These take what they can from the front of `bytes`, and say whether to go on.

  bool parse_head(std::string_view& bytes) {
    if (bytes.find("\n\r\n") == bytes.npos && bytes.find("\n\n") == bytes.npos) return false;
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(longest_head);
    parser_->body_limit(UINT64_MAX);
    parser_->skip(client_.scenario.request().method == "HEAD");
    if (!put(bytes)) return false;
    const auto& head = parser_->get();
    work.status = static_cast<int>(head.result_int());
    if (!is_final()) return true;
    begin_response();
    for (const auto& field : head) take_header(std::string(field.name_string()), std::string(field.value()));
    if (is_established() || parser_->is_done()) complete();
    return true;
  }

  bool parse_body(std::string_view& bytes) {
    std::array<char, 16384> content;
    auto& room = parser_->get().body();
    room.data = content.data();
    room.size = content.size();
    if (!put(bytes)) return false;
    take_content({content.data(), content.size() - room.size});
    if (parser_->is_done()) complete();
    return true;
  }

  bool put(std::string_view& bytes) {
    boost::system::error_code error;
    bytes.remove_prefix(parser_->put(boost::asio::buffer(bytes), error));
    if (!error || error == http::error::need_buffer) return true;
    if (error != http::error::need_more)
      give_up("an answer that is not strict HTTP/1.1, which -c above 256 needs: " + error.message());
    return false;
  }

  void give_up(std::string why) {
    work.detail = std::move(why);
    finish(work.answered ? Outcome::truncated : Outcome::reset, CURLE_WEIRD_SERVER_REPLY);
  }

  void on_end(Connection::End how) {
    work.detail = wire_.failure();
    if (how == Connection::End::refused) return refuse();
    if (how == Connection::End::closed && work.answered && parser_->need_eof()) return complete();
    // As for libcurl, a response has begun with its first line.
    if (unparsed_.starts_with("HTTP/") && unparsed_.find('\n') != std::string::npos) begin_response();
    lose(how == Connection::End::reset);
  }

  void disconnect() override {
    wire_.close();
    parser_.reset();
  }

  Connection wire_;
  std::string unparsed_;
  std::unique_ptr<Parser> parser_;  ///< Made when the response begins.
};

}  // namespace

std::unique_ptr<Exchange> begin_in_crowd(Client& client, const RequestOptions& ask, Dialled dialled) {
  return std::make_unique<CrowdExchange>(client, ask, std::move(dialled));
}

}  // namespace stopdrill
