#include "traffic/client.hpp"

#include <strings.h>

#include <random>

#include "text/placeholders.hpp"
#include "traffic/connection.hpp"

namespace stopdrill {

std::pair<std::string, std::string> split_header(std::string_view line) {
  const std::size_t colon = std::min(line.find(':'), line.size());
  return {std::string(line.substr(0, colon)),
          std::string(line.substr(std::min(line.find_first_not_of(" \t", colon + 1), line.size())))};
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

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

bool HttpRequest::header_has(std::string_view name, std::string_view word) const {
  const std::string* value = header(name);
  return value && lower(*value).find(word) != std::string::npos;
}

std::unique_ptr<Client> Client::open(const Setup& setup) {
  const Protocol protocol = setup.route.protocol;
  if (protocol == Protocol::websocket) return open_websocket(setup);
  return is_http2(protocol) ? open_http2(setup) : open_http1(setup);
}

Client::Client(const Setup& setup)
    : loop(setup.loop),
      recorder(setup.recorder),
      scenario(setup.scenario),
      route(setup.route),
      tls_(setup.fill(scenario.cacert), setup.fill(scenario.cert), setup.fill(scenario.key)) {
  for (const Request& given : scenario.requests) {
    auto& [request, has_number_in_body, expected_body] = prepared_.emplace_back();
    request = {given.method, setup.fill(given.path), "localhost", "localhost"};
    for (const std::string& header : given.headers)
      request.headers.push_back(split_header(setup.fill(header)));
    if (const std::string* host = request.header("Host"); host && !host->empty() && !host->starts_with('['))
      request.server_name = host->substr(0, host->find(':'));
    // A server's list of allowed hosts has `localhost` more often than any address.
    if (!route.address.is_unix())
      request.authority =
          (route.tls ? request.server_name : "localhost") + ":" + std::to_string(route.address.port);
    if (given.data) request.body = std::make_shared<std::string>(setup.fill(*given.data));
    has_number_in_body = request.body && request.body->find("{n}") != std::string::npos;
    if (!given.expect_body.empty()) expected_body.emplace(given.expect_body);
  }
}

HttpRequest Client::request_for(const RequestOptions& options) const {
  const std::string number = fresh_number();
  const Prepared& prepared = prepared_.at(options.request);
  HttpRequest request = prepared.request;
  const auto remove_header = [&](const std::string& name) {
    std::erase_if(request.headers, [&](const auto& header) { return lower(header.first) == lower(name); });
  };
  if (options.probe) {
    request = {"GET", *options.probe, request.server_name, request.authority, request.headers};
    // The server would wait for the body that these announce.
    for (const char* name : {"Content-Length", "Transfer-Encoding"}) remove_header(name);
  }
  for (const std::string& line : options.headers) {
    const auto header = split_header(line);
    remove_header(header.first);
    request.headers.push_back(header);
  }
  request.path = fill_placeholder(request.path, "n", number);
  for (auto& [name, value] : request.headers) value = fill_placeholder(value, "n", number);
  if (request.body && prepared.has_number_in_body)
    request.body = std::make_shared<std::string>(fill_placeholder(*request.body, "n", number));

  const auto unless_given = [&](const char* name, const std::string& value) {
    if (!request.header(name)) request.headers.emplace_back(name, value);
  };
  unless_given("User-Agent", "stopdrill");
  if (is_call(options)) {
    unless_given("Content-Type", "application/grpc");
    unless_given("TE", "trailers");
    return request;
  }
  unless_given("Accept", route.protocol == Protocol::sse && !options.probe ? "text/event-stream" : "*/*");
  if (traits_of(options.hold).withheld == Withheld::body && (!request.body || request.body->empty())) {
    // The hold needs a body, and this one is harmless to a route that parses it.
    request.body = std::make_shared<std::string>("{}");
    unless_given("Content-Type", "");
  }
  // A WebSocket's data is a message, not a body.
  if (!request.body || route.protocol == Protocol::websocket) return request;
  unless_given("Content-Type", "application/x-www-form-urlencoded");
  if (!request.is_chunked()) unless_given("Content-Length", std::to_string(request.body->size()));
  return request;
}

void Client::secure(Connection& connection, const HttpRequest& request, std::string_view protocol) {
  if (route.tls) connection.start_tls(tls_.new_session(request.server_name, protocol));
}

}  // namespace stopdrill
