#include <curl/curl.h>
#include <zlib.h>

#include <utility>

#include "history/thresholds.hpp"
#include "traffic/client.hpp"
#include "traffic/decoder.hpp"
#include "traffic/words.hpp"

namespace stopdrill {
namespace {

/// How much of a body --expect-body searches, and how much of a probe's is kept.
constexpr std::size_t most_searched = 1 << 18;
constexpr std::size_t most_of_probe = 4096;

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

Exchange::Exchange(Client& client, RequestOptions ask) : client_(client), ask_(std::move(ask)) {
  work.hold = ask_.hold;
  work.sent = client.recorder.now();
}

Exchange::~Exchange() = default;

void Exchange::release() {
  if (done_ || work.released || work.hold == HoldKind::none) return;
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
  if (work.hold == HoldKind::body) release();
}

void Exchange::take_header(std::string_view name, std::string_view value) {
  const std::string key = lower(name);
  if (key == "connection") work.close_notice |= lower(value).find("close") != std::string::npos;
  if (key == "content-type") work.event_stream = lower(value).find("text/event-stream") != std::string::npos;
  if (key == "content-encoding")
    decoder_ = Decoder::of(lower(value.substr(std::min(value.find_first_not_of(" \t"), value.size()))));
  if (key == proxy_header) proxy_note_ = value;
}

void Exchange::take_body(std::string_view bytes) {
  if (decoder_)
    decoder_->add(bytes, [this](std::string_view decoded) { return take_decoded(decoded); });
  else
    take_decoded(bytes);
  while (prefixes.size() < ask_.prefixes.size() &&
         ask_.prefixes[prefixes.size()] <= work.length + bytes.size()) {
    const std::uint64_t length = ask_.prefixes[prefixes.size()];
    prefixes.push_back({length, digest(work.digest, bytes.substr(0, length - work.length))});
  }
  work.digest = digest(work.digest, bytes);
  work.length += bytes.size();
}

bool Exchange::take_decoded(std::string_view bytes) {
  if (ask_.probe || client_.expected_body) {
    body_ += bytes.substr(0, (ask_.probe ? most_of_probe : most_searched) - body_.size());
  } else if (!client_.scenario.is_endless() && !client_.recorder.has_enough_tokens()) {
    if (!words_) words_ = std::make_unique<BodyWords>();
    words_->add(bytes);
  }
  return (decoded_ += bytes.size()) < threshold::most_body_bytes;
}

void Exchange::compare_body() {
  const auto words = std::exchange(words_, nullptr);
  if (client_.expected_body) {
    work.body_matched = client_.expected_body->find(std::exchange(body_, {})).has_value();
  } else if (work.ending == Outcome::completed && !client_.scenario.is_endless() &&
             !client_.recorder.has_enough_tokens()) {
    BodyWords empty;
    BodyWords& all = words ? *words : empty;
    client_.recorder.note_tokens(work, all.finish());
    work.normalized_digest = all.normalized_digest();
  }
}

void Exchange::finish(Outcome wire, int curl) {
  if (std::exchange(done_, true)) return;
  work.ended = client_.recorder.now();
  work.ending = wire;
  work.curl = curl;
  disconnect();
  decoder_.reset();
  if (!ask_.probe) compare_body();
  if (!work.read) work.read = work.answered;
  if (ask_.on_done) ask_.on_done(*this);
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
