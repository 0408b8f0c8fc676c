#include "parts/routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "parts/number.hpp"

namespace stopdrill::target {

const std::string_view routes_help = R"(Routes of every server, for any method:
  /               200 at once
  /healthz        200, or 503 from a lame duck
  /slow?ms=1000   200 after that time
  /stream?ms=1000 eleven chunks, spread over that time
  /bytes?n=1024   a body of that size
  /upload         the size of the request's body
A request's body is always read to its end before the answer begins.)";

namespace {

constexpr std::uint64_t day_in_ms = 86'400'000;
constexpr std::uint64_t terabyte = 1'000'000'000'000;
constexpr std::uint64_t largest_piece = 65'536;

Reply slow(std::uint64_t ms) {
  Reply reply = plain_reply(200, fmt::format("done after {} ms", ms));
  reply.delay = std::chrono::milliseconds(ms);
  return reply;
}

Reply stream(std::uint64_t ms) {
  constexpr int pauses = 10;
  Reply reply = plain_reply(200, "chunk");
  reply.length *= pauses + 1;
  reply.streamed = true;
  reply.pause = Duration(std::chrono::milliseconds(ms)) / pauses;
  return reply;
}

Reply bytes(std::uint64_t size) {
  return {.piece = std::string(std::min(size, largest_piece), 'x'), .length = size};
}

struct NumberedRoute {
  std::string_view path;
  std::string_view key;
  std::uint64_t usual;
  std::uint64_t most;
  Reply (*reply)(std::uint64_t);
};

constexpr std::array numbered_routes{
    NumberedRoute{"/slow", "ms", 1000, day_in_ms, slow},
    NumberedRoute{"/stream", "ms", 1000, day_in_ms, stream},
    NumberedRoute{"/bytes", "n", 1024, terabyte, bytes},
};

std::optional<std::string_view> query_value(std::string_view target, std::string_view key) {
  for (auto mark = target.find('?'); mark != std::string_view::npos; mark = target.find('&')) {
    target.remove_prefix(mark + 1);
    const std::string_view pair = target.substr(0, target.find('&'));
    if (pair.starts_with(key) && pair.substr(key.size()).starts_with('=')) return pair.substr(key.size() + 1);
  }
  return std::nullopt;
}

}  // namespace

Reply plain_reply(unsigned status, const std::string& line) {
  return {.status = status, .piece = line + '\n', .length = line.size() + 1};
}

Reply route(std::string_view target, std::uint64_t uploaded, bool healthy) {
  const std::string_view path = target.substr(0, target.find('?'));
  if (path == "/") return plain_reply(200, "hello");
  if (path == "/healthz") return healthy ? plain_reply(200, "ok") : plain_reply(503, "shutting down");
  if (path == "/upload") return plain_reply(200, fmt::format("received {} bytes", uploaded));
  for (const NumberedRoute& known : numbered_routes) {
    if (path != known.path) continue;
    const auto text = query_value(target, known.key);
    if (const auto number = text ? parse_number(*text, known.most) : known.usual) return known.reply(*number);
    return plain_reply(400, fmt::format("{} must be a whole number from 0 to {}", known.key, known.most));
  }
  return plain_reply(404, "no such route; see stopdrill-target --help");
}

}  // namespace stopdrill::target
