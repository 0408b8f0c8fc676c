#include <curl/curl.h>
#include <zlib.h>

#include <utility>

#include "history/thresholds.hpp"
#include "traffic/body_tokenizer.hpp"
#include "traffic/client.hpp"
#include "traffic/decoder.hpp"

namespace stopdrill {
namespace {

/// How much of a body --expect-body searches, and how much of a probe's is kept.
constexpr std::size_t most_searched = 1 << 18;
constexpr std::size_t most_of_probe = 4096;

std::uint32_t digest(std::uint32_t so_far, std::string_view bytes) {
  return static_cast<std::uint32_t>(
      ::crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

Exchange::Exchange(Client& client, RequestOptions options) : client_(client), options_(std::move(options)) {
  work.hold = options_.hold;
  work.request = options_.request;
  work.sent = client.recorder.now();
}

Exchange::~Exchange() = default;

void Exchange::release() {
  if (done_ || work.released || !is_held(work.hold)) return;
  work.released = client_.recorder.now();
  end_hold();
}

void Exchange::abandon() { finish(Outcome::timeout, CURLE_OPERATION_TIMEDOUT); }

void Exchange::leave() {
  if (work.answered) finish(Outcome::completed, CURLE_OK);
}

void Exchange::begin_response() {
  if (work.answered) return;
  work.answered = client_.recorder.now();
  // A server that has answered would wait long for the rest of the body, and seem slow to exit.
  if (withheld() == Withheld::body) release();
}

void Exchange::take_header(std::string_view name, std::string_view value) {
  const std::string key = lower(name);
  if (key == "connection") work.close_notice |= lower(value).find("close") != std::string::npos;
  if (key == "content-type") work.event_stream = lower(value).find("text/event-stream") != std::string::npos;
  if (key == "content-encoding") decoder_ = Decoder::of(lower(value));
  if (key == proxy_header) proxy_note_ = value;
}

void Exchange::take_body(std::string_view bytes) {
  if (decoder_)
    decoder_->add(bytes, [this](std::string_view decoded) { return take_decoded(decoded); });
  else
    take_decoded(bytes);
  while (prefixes.size() < options_.prefixes.size() &&
         options_.prefixes[prefixes.size()] <= work.length + bytes.size()) {
    const std::uint64_t length = options_.prefixes[prefixes.size()];
    prefixes.push_back({length, digest(work.digest, bytes.substr(0, length - work.length))});
  }
  work.digest = digest(work.digest, bytes);
  work.length += bytes.size();
}

bool Exchange::take_decoded(std::string_view bytes) {
  if (options_.probe || client_.expected_body(work.request)) {
    body_ += bytes.substr(0, (options_.probe ? most_of_probe : most_searched) - body_.size());
  } else if (!client_.scenario.is_endless() && !client_.recorder.has_enough_tokens()) {
    if (!tokenizer_) tokenizer_ = std::make_unique<BodyTokenizer>();
    tokenizer_->add(bytes);
  }
  return (decoded_ += bytes.size()) < threshold::most_body_bytes;
}

void Exchange::compare_body() {
  const auto tokenizer = std::exchange(tokenizer_, nullptr);
  if (const auto& expected = client_.expected_body(work.request)) {
    work.body_matched = expected->find(std::exchange(body_, {})).has_value();
  } else if (work.ending == Outcome::completed && !client_.scenario.is_endless() &&
             !client_.recorder.has_enough_tokens()) {
    BodyTokenizer empty;
    BodyTokenizer& all = tokenizer ? *tokenizer : empty;
    client_.recorder.note_tokens(work, all.finish());
    work.normalized_digest = all.normalized_digest();
  }
}

void Exchange::finish(Outcome ending, int curl) {
  if (std::exchange(done_, true)) return;
  work.ended = client_.recorder.now();
  work.ending = ending;
  work.curl = curl;
  disconnect();
  decoder_.reset();
  if (!options_.probe) compare_body();
  if (!work.read) work.read = work.answered;
  if (options_.on_done) options_.on_done(*this);
}

void Exchange::fail(int curl, std::string detail) {
  work.detail = std::move(detail);
  finish(work.answered ? Outcome::truncated : Outcome::reset, curl);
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
