#include <sys/socket.h>

#include <list>

#include "os/curl.hpp"
#include "os/port.hpp"
#include "support/catch.hpp"
#include "traffic/client.hpp"
#include "traffic/connection.hpp"

namespace stopdrill::test {
namespace {

const std::string ok = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

/// A client, and on the same loop a server that keeps what it reads and says only what the test tells it to.
struct Http1 {
  Exchange& begin(const RequestOptions& options) {
    if (!client)
      client =
          Client::open({loop, recorder, scenario, {address}, [](const std::string& text) { return text; }});
    received.clear();
    return *exchanges.emplace_back(client->begin(options));
  }
  void await(const std::function<bool()>& condition) { REQUIRE(loop.within(10s, condition, 1ms)); }
  void await_request_end(const std::string& end) {
    await([&] { return received.ends_with(end); });
  }
  void await_proof(Exchange& exchange) {
    await([&] { return sockets->refresh(), exchange.is_proved_read(sockets.get()); });
  }
  const Work& answer(const Exchange& exchange, const std::string& response = ok) {
    accepted.back().send(response);
    await([&] { return exchange.done(); });
    return exchange.work;
  }
  std::string body() const { return received.substr(received.find("\r\n\r\n") + 4); }

  Loop loop;
  Recorder recorder;
  Scenario scenario;
  std::unique_ptr<Sockets> sockets = Sockets::of();
  Fd listener = listen_on({});
  Address address = Address::near_end(listener.get());
  std::string received;
  std::list<Connection> accepted;
  Watch acceptor{loop, listener.get(), Watch::readable, [this](auto) {
                   accepted.emplace_back(
                       loop, Fd(::accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK)),
                       Connection::Handlers{.data = [this](std::string_view bytes) { received += bytes; }});
                 }};
  std::unique_ptr<Client> client;
  std::vector<std::unique_ptr<Exchange>> exchanges;
};

}  // namespace

TEST_CASE_METHOD(Http1, "a held head lacks its last line until the release") {
  scenario.request().data = "abcd";
  Exchange& exchange = begin({.hold = HoldKind::head});
  await_proof(exchange);
  CHECK(received.ends_with("Content-Length: 4\r\n"));
  exchange.release();
  await_request_end("\r\n\r\nabcd");
  CHECK(answer(exchange).ending == Outcome::completed);
}

TEST_CASE_METHOD(Http1, "a held body lacks its second half until the release") {
  const std::size_t half = GENERATE(2, 4'000'000);
  const bool chunked = GENERATE(false, true);
  const std::string data = std::string(half, 'a') + std::string(half - 1, 'b') + '.';
  scenario.request().data = data;
  if (chunked) scenario.request().headers = {"Transfer-Encoding: chunked"};
  const std::string before = !chunked ? "" : half == 2 ? "4\r\n" : "7a1200\r\n";
  const std::string after = chunked ? "\r\n0\r\n\r\n" : "";

  Exchange& exchange = begin({.hold = HoldKind::body});
  await_proof(exchange);
  CHECK((body() == before + data.substr(0, half)));
  exchange.release();
  await_request_end('.' + after);
  CHECK((body() == before + data + after));
  CHECK(answer(exchange).ending == Outcome::completed);
}

TEST_CASE_METHOD(Http1, "a body waits for 100 Continue, but not for ever") {
  scenario.request().data = "abcd";
  scenario.request().headers = {"Expect: 100-continue"};
  const bool continues = GENERATE(true, false);
  Exchange& exchange = begin({.holdable = GENERATE(false, true)});
  await_request_end("\r\n\r\n");
  CHECK_FALSE(exchange.is_proved_read(sockets.get()));
  if (continues) accepted.back().send("HTTP/1.1 100 Continue\r\n\r\n");
  await_request_end("abcd");
  if (!continues) CHECK(recorder.now() - exchange.work.sent > 900ms);
  CHECK(answer(exchange).status == 200);
}

TEST_CASE_METHOD(Http1, "a stalled reader keeps a long response in the server") {
  const std::size_t length = 8'000'000;
  Exchange& exchange = begin({.hold = HoldKind::reader});
  await_request_end("\r\n\r\n");
  accepted.back().send("HTTP/1.1 200 OK\r\nContent-Length: 8000000\r\n\r\n" + std::string(length, 'x'));
  await([&] { return exchange.work.answered.has_value(); });
  sockets->refresh();
  CHECK(exchange.blocks_response(*sockets, length));
  CHECK_FALSE(exchange.blocks_response(*sockets, 100));
  exchange.release();
  CHECK(answer(exchange, "").length == length);
}

TEST_CASE_METHOD(Http1, "a reset that our withheld body caused does not spoil a response") {
  Exchange& exchange = begin({.hold = HoldKind::body});
  await_proof(exchange);
  accepted.back().pause(true);
  exchange.release();
  accepted.back().send("HTTP/1.0 200 OK\r\n\r\nok");
  accepted.back().close();
  CHECK(answer(exchange, "").ending == Outcome::completed);
}

TEST_CASE_METHOD(Http1, "both paths find the end of a body in the same place") {
  const std::string chunked = "200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
  const auto [response, ending, curl, length] = GENERATE_COPY(table<std::string, Outcome, int, unsigned>({
      {chunked + "a;x=y\r\n0123456789\r\n1\r\n\n\r\n0\r\nX-Sum: 1\r\n\r\n", Outcome::completed, 0, 11},
      {chunked + "2\r\nokay\r\n0\r\n\r\n", Outcome::truncated, 56, 2},
      {chunked + "zz\r\n", Outcome::truncated, 56, 0},
      {"200 OK\r\nContent-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", Outcome::completed, 0,
       0},
      {"200 OK\r\nContent-Length: 2\r\n\r\nokay", Outcome::completed, 0, 2},
      {"200 OK\r\nContent-Length: many\r\n\r\n", Outcome::truncated, 8, 0},
      {"304 Not Modified\r\nContent-Length: 2\r\n\r\n", Outcome::completed, 0, 0},
  }));
  Exchange& exchange = begin({.holdable = GENERATE(false, true)});
  await_request_end("\r\n\r\n");
  const Work& work = answer(exchange, "HTTP/1.1 " + response);
  CHECK(work.ending == ending);
  CHECK(work.curl == curl);
  CHECK(work.length == length);
}

TEST_CASE_METHOD(Http1, "a connection is kept only if the response allows it") {
  const auto [head, kept] = GENERATE(table<std::string, int>({
      {"HTTP/1.1 200 OK", 1},
      {"HTTP/1.1 200 OK\r\nConnection: close", 0},
      {"HTTP/1.0 200 OK", 0},
      {"HTTP/1.0 200 OK\r\nConnection: Keep-Alive", 1},
  }));
  Exchange& exchange = begin({.keep = true, .holdable = GENERATE(false, true)});
  await_request_end("\r\n\r\n");
  answer(exchange, head + "\r\nContent-Length: 0\r\n\r\n");
  CHECK(client->idle_connections() == kept);
  accepted.back().close();
  await([&] { return !client->can_reuse(); });
}

TEST_CASE_METHOD(Http1, "a request can be held on the connection of a probe") {
  scenario.request().method = "HEAD";
  Exchange& probe = begin({.probe = "/ready", .keep = true, .holdable = true});
  await_request_end("\r\n\r\n");
  CHECK_FALSE(answer(probe).reused);
  CHECK(probe.body() == "ok");

  Exchange& held = begin({.hold = HoldKind::head, .reuse = true});
  await_proof(held);
  held.release();
  await_request_end("\r\n\r\n");
  CHECK(answer(held, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n").reused);
  CHECK(held.work.ending == Outcome::completed);
  CHECK(accepted.size() == 1);
}

TEST_CASE_METHOD(Http1, "each piece of work knows which request it was") {
  scenario.requests = {{.path = "/a", .expect_body = "ok"},
                       {.path = "/b", .method = "PUT", .expect_body = "saved"}};
  const std::size_t index = GENERATE(0, 1);
  Exchange& exchange = begin({.request = index, .holdable = GENERATE(false, true)});
  await_request_end("\r\n\r\n");
  CHECK(received.starts_with(index == 0 ? "GET /a " : "PUT /b "));
  CHECK(answer(exchange).request == index);
  CHECK(exchange.work.body_matched == (index == 0));
}

TEST_CASE_METHOD(Http1, "an exception from on_done comes out of the loop") {
  Exchange& exchange = begin(
      {.holdable = GENERATE(false, true), .on_done = [](Exchange&) { throw std::range_error("done"); }});
  await_request_end("\r\n\r\n");
  accepted.back().send(ok);
  CHECK_THROWS_AS(loop.pass(10s), std::range_error);
  CHECK(exchange.done());
}

TEST_CASE_METHOD(Http1, "an exception from a sink ends the transfer before it comes out of the loop") {
  Transfers transfers(loop);
  Easy easy;
  easy.set(CURLOPT_URL, "http://" + address.text());
  easy.receive_body([](std::string_view) { throw std::range_error("sink"); });
  transfers.add(easy, [](CURLcode) {});
  await_request_end("\r\n\r\n");
  accepted.back().send(ok);
  CHECK_THROWS_AS(loop.pass(10s), std::range_error);
  await([&] { return accepted.back().closed(); });
}

}  // namespace stopdrill::test
