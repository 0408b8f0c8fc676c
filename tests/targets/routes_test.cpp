#include "parts/routes.hpp"

#include "support/catch.hpp"

namespace stopdrill::target {
namespace {

Reply get(std::string_view target) { return route(target, 0, true); }

TEST_CASE("a slow route takes its time from its own key, wherever that is in the query") {
  CHECK(get("/slow?ms=300").delay == 300ms);
  CHECK(get("/slow?items=1&msx=2&ms&ms=30&n=4").delay == 30ms);
  CHECK(get("/slow").delay == 1s);
}

TEST_CASE("a stream starts at once, and its pauses add up to its time") {
  const Reply reply = get("/stream?ms=305");
  CHECK(reply.streamed);
  CHECK(reply.delay == 0s);
  CHECK(reply.pause * (reply.length / reply.piece.size() - 1) == 305ms);
}

TEST_CASE("a large body is not held in memory") {
  const Reply reply = get("/bytes?n=5000000000");
  CHECK(reply.length == 5'000'000'000);
  CHECK(reply.piece.size() <= 65'536);
}

TEST_CASE("an upload is answered with its size") {
  CHECK(route("/upload", 12, true).piece == "received 12 bytes\n");
}

TEST_CASE("an unhealthy server fails only its health check") {
  CHECK(get("/healthz").status == 200);
  CHECK(route("/healthz", 0, false).status == 503);
  CHECK(route("/", 0, false).status == 200);
}

TEST_CASE("a bad number is a 400, and an unknown path a 404") {
  for (const char* target :
       {"/slow?ms=", "/slow?ms=-1", "/slow?ms=1s", "/stream?ms=86400001", "/bytes?n=1e9"}) {
    CAPTURE(target);
    CHECK(get(target).status == 400);
  }
  CHECK(get("/slower").status == 404);
}

}  // namespace
}  // namespace stopdrill::target
