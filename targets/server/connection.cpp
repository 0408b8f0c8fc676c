#include "server/connection.hpp"

#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <limits>

namespace stopdrill::target {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;

auto into(error_code& error) { return asio::redirect_error(asio::use_awaitable, error); }

/// Where request bodies go. Nothing reads it, so every connection can share it.
std::array<char, 65'536> bin;

bool has_unsent_bytes(int socket) {
  pollfd broken{socket};
  int unsent = 0;
  return ioctl(socket, SIOCOUTQNSD, &unsent) == 0 && unsent > 0 && poll(&broken, 1, 0) == 0;
}

}  // namespace

Connection::Connection(Socket socket, const Mode& mode)
    : socket_(std::move(socket)), timer_(socket_.get_executor()), mode_(mode) {}

asio::awaitable<void> Connection::serve() {
  for (bool open = true; open;) {
    const bool begun = co_await await_first_byte();
    if (!begun) break;
    const std::optional<Request> request = co_await read_request();
    Reply reply = request ? route(request->target, request->uploaded, mode_.healthy)
                          : plain_reply(400, "this is not a whole HTTP/1.1 request");
    const Request asked = request.value_or(Request{});
    open = co_await answer(asked, std::move(reply));
  }
  co_await flush();
}

void Connection::follow_mode() {
  if (idle_ && !mode_.keep_idle) socket_.cancel();
  if (mode_.cancelled) timer_.cancel();
}

asio::awaitable<bool> Connection::await_first_byte() {
  error_code error;
  if (input_.size() == 0 && mode_.keep_idle) {
    idle_ = true;
    const std::size_t size = co_await socket_.async_read_some(input_.prepare(512), into(error));
    idle_ = false;
    input_.commit(size);
  }
  // A request that has reached the kernel is owed an answer too.
  co_return input_.size() > 0 || socket_.available(error) > 0;
}

asio::awaitable<std::optional<Connection::Request>> Connection::read_request() {
  http::request_parser<http::buffer_body> parser;
  parser.header_limit(65'536);
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  auto& message = parser.get();
  error_code error;
  co_await http::async_read_header(socket_, input_, parser, into(error));
  if (error) co_return std::nullopt;

  Request request{.target = std::string(message.target()),
                  .version = message.version(),
                  .wants_body = message.method() != http::verb::head,
                  .keep_alive = message.keep_alive()};
  if (!parser.is_done() && boost::beast::iequals(message[http::field::expect], "100-continue")) {
    static constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
    co_await asio::async_write(socket_, asio::buffer(go_on), asio::use_awaitable);
  }
  while (!parser.is_done()) {
    // Beast reads only as much as the buffer has room for.
    input_.reserve(std::min(request.uploaded, std::uint64_t{bin.size()}));
    message.body().data = bin.data();
    message.body().size = bin.size();
    co_await http::async_read(socket_, input_, parser, into(error));
    if (error && error != http::error::need_buffer) co_return std::nullopt;
    request.uploaded += bin.size() - message.body().size;
  }
  co_return request;
}

asio::awaitable<bool> Connection::answer(const Request& request, Reply reply) {
  co_await work_for(reply.delay);
  if (mode_.cancelled) reply = plain_reply(500, "cancelled");

  http::response<http::buffer_body> response;
  response.version(request.version);
  response.result(reply.status);
  response.set(http::field::content_type, "text/plain");
  if (!reply.streamed) response.content_length(reply.length);
  if (reply.streamed && request.version >= 11) response.chunked(true);
  response.keep_alive(request.keep_alive && mode_.keep_alive && !response.need_eof());

  http::response_serializer<http::buffer_body> serializer(response);
  if (!request.wants_body) {
    co_await http::async_write_header(socket_, serializer, asio::use_awaitable);
    co_return response.keep_alive();
  }
  auto& body = response.body();
  for (std::uint64_t left = reply.length; !serializer.is_done();) {
    body.data = reply.piece.data();
    body.size = std::min<std::uint64_t>(left, reply.piece.size());
    left -= body.size;
    body.more = left > 0 && !(reply.streamed && mode_.cancelled);
    error_code error;
    co_await http::async_write(socket_, serializer, into(error));
    if (error && error != http::error::need_buffer) co_return false;
    if (body.more) co_await work_for(reply.pause);
  }
  co_return response.keep_alive();
}

asio::awaitable<void> Connection::work_for(Duration time) {
  if (time == 0s || mode_.cancelled) co_return;
  timer_.expires_after(time);
  error_code cancelled;
  co_await timer_.async_wait(into(cancelled));
}

asio::awaitable<void> Connection::flush() {
  // Written is not delivered: what the kernel still holds is lost when a container's network goes.
  error_code error;
  while (has_unsent_bytes(socket_.native_handle())) {
    timer_.expires_after(5ms);
    co_await timer_.async_wait(into(error));
  }
  // Closing with unread input sends a reset, which can wipe out the response at the client.
  if (socket_.available(error) > 0) socket_.read_some(asio::buffer(bin), error);
}

}  // namespace stopdrill::target
