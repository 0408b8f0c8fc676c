#include <curl/curl.h>
#include <zlib.h>

#include <utility>

#include "history/nginx_config.hpp"
#include "traffic/client.hpp"
#include "traffic/wording.hpp"

namespace stopdrill {
namespace {

/// An error that passes for a longer body is too rare to be worth the search.
constexpr std::size_t longest_wording = 4096;

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::uint32_t digest(std::uint32_t so_far, std::string_view bytes) {
  return static_cast<std::uint32_t>(
      ::crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

Exchange::Exchange(Client& client, Ask ask) : client_(client), ask_(std::move(ask)) {
  work.hold = ask_.hold;
  work.sent = client.recorder.now();
}

void Exchange::release() {
  if (done_ || work.released || work.hold == Hold::none) return;
  work.released = client_.recorder.now();
  send_rest();
}

void Exchange::abandon() { finish(Outcome::timeout, CURLE_OPERATION_TIMEDOUT); }

void Exchange::leave() {
  if (work.answered) finish(Outcome::completed, CURLE_OK);
}

void Exchange::begin_response() {
  if (work.answered) return;
  work.answered = client_.recorder.now();
  // A server that has answered would wait long for the rest of the body, and seem slow to exit.
  if (work.hold == Hold::body) release();
}

void Exchange::take_header(std::string_view name, std::string_view value) {
  const std::string key = lower(name);
  if (key == "connection") work.close_notice |= lower(value).find("close") != std::string::npos;
  if (key == "content-type") work.event_stream = lower(value).find("text/event-stream") != std::string::npos;
  if (key == proxy_header) proxy_note_ = value;
}

void Exchange::take_body(std::string_view bytes) {
  const std::size_t kept = client_.expected_body ? 1 << 18 : longest_wording;
  body_ += bytes.substr(0, kept - body_.size());
  while (prefixes.size() < ask_.prefixes.size() &&
         ask_.prefixes[prefixes.size()] <= work.length + bytes.size()) {
    const std::uint64_t length = ask_.prefixes[prefixes.size()];
    prefixes.push_back({length, digest(work.digest, bytes.substr(0, length - work.length))});
  }
  work.digest = digest(work.digest, bytes);
  work.length += bytes.size();
}

void Exchange::finish(Outcome wire, int curl) {
  if (std::exchange(done_, true)) return;
  work.ended = client_.recorder.now();
  work.wire = wire;
  work.curl = curl;
  disconnect();
  if (!ask_.probe) {
    const std::string body = std::exchange(body_, {});
    if (client_.expected_body) work.body_matched = client_.expected_body->find(body).has_value();
    if (wire == Outcome::completed && work.length <= longest_wording)
      work.wording = digest(0, wording_of(body));
  }
  if (client_.route.explain) client_.route.explain(work, proxy_note_);
  if (!work.read) work.read = work.answered;
  if (on_done) on_done();
}

void Exchange::lose(bool reset) {
  if (work.answered) return finish(Outcome::truncated, reset ? CURLE_RECV_ERROR : CURLE_PARTIAL_FILE);
  reset ? finish(Outcome::reset, CURLE_RECV_ERROR) : finish(Outcome::empty_reply, CURLE_GOT_NOTHING);
}

void Exchange::refuse() {
  work.unprocessed = true;
  finish(Outcome::refused, CURLE_COULDNT_CONNECT);
}

}  // namespace stopdrill
