#include <curl/curl.h>
#include <zlib.h>

#include <utility>

#include "history/thresholds.hpp"
#include "traffic/body_tokenizer.hpp"
#include "traffic/client.hpp"
#include "traffic/connection.hpp"

namespace stopdrill {
namespace {

/// How much of a body --expect-body searches, and how much of a probe's is kept.
constexpr std::size_t most_searched = 1 << 18;
constexpr std::size_t most_of_probe = 4096;

std::uint32_t digest(std::uint32_t so_far, std::string_view bytes) {
  return static_cast<std::uint32_t>(
      ::crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

bool wants_tokens(const Client& client) {
  return !client.scenario.is_endless() && !client.recorder.has_enough_tokens();
}

}  // namespace

Exchange::Exchange(Client& client, RequestOptions options) : client_(client), options_(std::move(options)) {
  work.hold = options_.hold;
  work.request = options_.request;
  work.sent = client.recorder.now();
}

Exchange::~Exchange() = default;

void Exchange::release() {
  if (done_ || work.released || !work.is_held()) return;
  work.released = client_.recorder.now();
  end_hold();
}

void Exchange::abandon() { finish(Outcome::timeout, CURLE_OPERATION_TIMEDOUT); }

void Exchange::close_stream() {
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
  if (key == "content-encoding")
    decoder_ = decoder_for(lower(value), std::bind_front(&Exchange::take_decoded, this));
  if (key == proxy_header) proxy_header_value_ = value;
}

void Exchange::take_body(std::string_view bytes) {
  if (decoder_)
    decoder_(bytes);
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
  } else if (wants_tokens(client_)) {
    if (!tokenizer_) tokenizer_ = std::make_unique<BodyTokenizer>();
    tokenizer_->add(bytes);
  }
  return (decoded_ += bytes.size()) < threshold::most_body_bytes;
}

void Exchange::compare_body() {
  if (const auto& expected = client_.expected_body(work.request)) {
    work.body_matched = expected->find(std::exchange(body_, {})).has_value();
  } else if (work.ending == Outcome::completed && wants_tokens(client_)) {
    if (!tokenizer_) tokenizer_ = std::make_unique<BodyTokenizer>();
    client_.recorder.note_tokens(work, tokenizer_->finish());
    work.normalized_digest = tokenizer_->normalized_digest();
  }
  tokenizer_.reset();
}

void Exchange::finish(Outcome ending, int curl) {
  if (std::exchange(done_, true)) return;
  work.ended = client_.recorder.now();
  work.ending = ending;
  work.curl = curl;
  disconnect();
  decoder_ = nullptr;
  if (!options_.probe) compare_body();
  if (!work.read) work.read = work.answered;
  if (options_.on_done) options_.on_done(*this);
}

void Exchange::fail(int curl, std::string detail) {
  work.detail = std::move(detail);
  finish(work.answered ? Outcome::truncated : Outcome::reset, curl);
}

void Exchange::lose(ConnectionEnd how, std::string detail) {
  work.detail = std::move(detail);
  work.unprocessed = how == ConnectionEnd::refused;
  if (work.unprocessed) return finish(Outcome::refused, CURLE_COULDNT_CONNECT);
  if (how == ConnectionEnd::reset) return fail(CURLE_RECV_ERROR, work.detail);
  if (work.answered) return finish(Outcome::truncated, CURLE_PARTIAL_FILE);
  finish(Outcome::empty_reply, CURLE_GOT_NOTHING);
}

}  // namespace stopdrill
