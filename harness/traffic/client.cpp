#include "traffic/client.hpp"

#include <strings.h>

#include <random>

#include "text/placeholders.hpp"

namespace stopdrill {

namespace {

std::pair<std::string, std::string> split_header(const std::string& line) {
  const auto colon = line.find(':');
  return {line.substr(0, colon),
          line.substr(std::min(line.find_first_not_of(" \t", colon + 1), line.size()))};
}

}  // namespace

std::string fresh_number() {
  // Nine digits fit a 32-bit column, and match any pattern for an id.
  static std::atomic<long> next = 100'000'000 + std::random_device()() % 800'000'000;
  return std::to_string(next++);
}

const std::string* HttpRequest::header(std::string_view name) const {
  for (const auto& [known, value] : headers)
    if (known.size() == name.size() && ::strncasecmp(known.c_str(), name.data(), name.size()) == 0)
      return &value;
  return nullptr;
}

std::unique_ptr<Client> Client::open(const Setup& setup) {
  switch (setup.route.protocol) {
    case Protocol::h2:
    case Protocol::h2c:
    case Protocol::grpc:
      return open_http2(setup);
    case Protocol::websocket:
      return open_websocket(setup);
    default:
      return open_http(setup);
  }
}

Client::Client(const Setup& setup)
    : loop(setup.loop),
      recorder(setup.recorder),
      scenario(setup.scenario),
      route(setup.route),
      certificates{setup.fill(scenario.cacert), setup.fill(scenario.cert),
                   setup.fill(scenario.key.empty() ? scenario.cert : scenario.key)},
      request_{scenario.request().method, setup.fill(scenario.request().path)} {
  for (const std::string& header : scenario.request().headers)
    request_.headers.push_back(split_header(setup.fill(header)));
  if (scenario.request().data) {
    request_.body = std::make_shared<std::string>(setup.fill(*scenario.request().data));
    numbered_body_ = request_.body->find("{n}") != std::string::npos;
  }
  if (!scenario.request().expect_body.empty()) expected_body.emplace(scenario.request().expect_body);
}

HttpRequest Client::request_for(const RequestOptions& ask) const {
  const std::string number = fresh_number();
  HttpRequest request = ask.probe ? HttpRequest{.path = *ask.probe, .headers = request_.headers} : request_;
  for (const std::string& line : ask.headers) {
    const auto header = split_header(line);
    std::erase_if(request.headers, [&](const auto& given) {
      return ::strcasecmp(given.first.c_str(), header.first.c_str()) == 0;
    });
    request.headers.push_back(header);
  }
  request.path = fill_placeholder(request.path, "n", number);
  for (auto& [name, value] : request.headers) value = fill_placeholder(value, "n", number);
  if (request.body && numbered_body_)
    request.body = std::make_shared<std::string>(fill_placeholder(*request.body, "n", number));

  const auto unless_given = [&](const char* name, const std::string& value) {
    if (!request.header(name)) request.headers.emplace_back(name, value);
  };
  unless_given("User-Agent", "stopdrill");
  if (is_call(ask)) {
    unless_given("Content-Type", "application/grpc");
    unless_given("TE", "trailers");
    return request;
  }
  unless_given("Accept", route.protocol == Protocol::sse && !ask.probe ? "text/event-stream" : "*/*");
  if (ask.hold == HoldKind::body && (!request.body || request.body->empty())) {
    // Something to withhold, and harmless to a route that parses it.
    request.body = std::make_shared<std::string>("{}");
    unless_given("Content-Type", "");
  }
  // A WebSocket's data is a message, not a body.
  if (!request.body || route.protocol == Protocol::websocket) return request;
  unless_given("Content-Type", "application/x-www-form-urlencoded");
  if (!request.header("Transfer-Encoding"))
    unless_given("Content-Length", std::to_string(request.body->size()));
  return request;
}

std::string Client::server_name() const {
  const std::string* host = request_.header("Host");
  return host && !host->empty() && !host->starts_with('[') ? host->substr(0, host->find(':')) : "localhost";
}

std::string Client::authority() const {
  if (route.address.is_unix()) return "localhost";
  // A list of allowed hosts has `localhost` more often than any address.
  return (route.tls ? server_name() : "localhost") + ":" + std::to_string(route.address.port);
}

}  // namespace stopdrill
