#include <array>

#include "traffic/http2.hpp"

namespace stopdrill {
namespace {

std::string_view text(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

constexpr std::int32_t window = 1 << 24;

}  // namespace

Http2Connection::Http2Connection(Client& client, const HttpRequest& first)
    : client_(client),
      connection_(client.loop, dial(client.route.address),
                  {.data = [this](std::string_view bytes) { receive(bytes); },
                   .end = [this](ConnectionEnd how) { on_end(how); }}),
      flush_timer_(client.loop, [this] { flush(); }) {
  client.secure(connection_, first, "h2");
  using Byte = std::uint8_t;
  using Self = Http2Connection*;
  nghttp2_session_callbacks* on = nullptr;
  nghttp2_session_callbacks_new(&on);
  nghttp2_session_callbacks_set_on_frame_recv_callback(
      on, [](nghttp2_session*, const nghttp2_frame* frame, void* self) {
        return Self(self)->guard([&] { Self(self)->on_frame(*frame); });
      });
  nghttp2_session_callbacks_set_on_header_callback(
      on, [](nghttp2_session*, const nghttp2_frame* frame, const Byte* name, std::size_t name_size,
             const Byte* value, std::size_t value_size, Byte, void* self) {
        Http2Stream* stream = Self(self)->find(frame->hd.stream_id);
        if (!stream) return 0;
        return Self(self)->guard([&] { stream->on_header(text(name, name_size), text(value, value_size)); });
      });
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(
      on, [](nghttp2_session*, Byte, std::int32_t id, const Byte* data, std::size_t size, void* self) {
        Http2Stream* stream = Self(self)->find(id);
        return stream ? Self(self)->guard([&] { stream->take_body(text(data, size)); }) : 0;
      });
  nghttp2_session_callbacks_set_on_stream_close_callback(
      on, [](nghttp2_session*, std::int32_t id, std::uint32_t error, void* self) {
        return Self(self)->guard([&] { Self(self)->closed_streams_.emplace_back(id, error); });
      });
  nghttp2_session* session = nullptr;
  nghttp2_session_client_new(&session, on, this);
  session_.reset(session);
  nghttp2_session_callbacks_del(on);

  const std::array<nghttp2_settings_entry, 2> settings{
      {{NGHTTP2_SETTINGS_ENABLE_PUSH, 0}, {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, window}}};
  nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, settings.data(), settings.size());
  ++settings_sent_;
  nghttp2_session_set_local_window_size(session, NGHTTP2_FLAG_NONE, 0, window);
}

Http2Stream* Http2Connection::find(int id) const {
  const auto found = streams_.find(id);
  return found == streams_.end() ? nullptr : found->second;
}

bool Http2Connection::has_room() const {
  const auto most =
      nghttp2_session_get_remote_settings(session_.get(), NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS);
  return !connection_.closed() && !got_goaway_ && streams_.size() < std::min(most, 100U);
}

int Http2Connection::open(Http2Stream& stream, const std::vector<nghttp2_nv>& headers, bool has_body) {
  const nghttp2_data_provider body{
      .read_callback = [](nghttp2_session*, std::int32_t id, std::uint8_t* buffer, std::size_t room,
                          std::uint32_t* flags, nghttp2_data_source*, void* self) -> ssize_t {
        Http2Stream* found = static_cast<Http2Connection*>(self)->find(id);
        return found ? found->write_body(buffer, room, flags) : ssize_t{NGHTTP2_ERR_DEFERRED};
      }};
  const int id = nghttp2_submit_request(session_.get(), nullptr, headers.data(), headers.size(),
                                        has_body ? &body : nullptr, nullptr);
  streams_[id] = &stream;
  used_ = true;
  flush_soon();
  return id;
}

void Http2Connection::resume(int id) {
  nghttp2_session_resume_data(session_.get(), id);
  flush_soon();
}

void Http2Connection::forget(int id) noexcept {
  if (!streams_.erase(id)) return;
  if (nghttp2_session_find_stream(session_.get(), id))
    nghttp2_submit_rst_stream(session_.get(), NGHTTP2_FLAG_NONE, id, NGHTTP2_CANCEL);
  guard_.run([this] { flush_soon(); });
}

void Http2Connection::keep(bool kept) {
  kept_ = kept;
  if (!kept && is_idle()) close();
}

unsigned Http2Connection::request_ack() {
  wants_ack_ = true;
  flush_soon();
  return settings_sent_ + 1;
}

void Http2Connection::close() {
  nghttp2_session_terminate_session(session_.get(), NGHTTP2_NO_ERROR);
  send_queued();
  connection_.close();
}

void Http2Connection::on_frame(const nghttp2_frame& frame) {
  const auto& head = frame.hd;
  if (head.type == NGHTTP2_SETTINGS && (head.flags & NGHTTP2_FLAG_ACK)) ++acks_;
  if (head.type == NGHTTP2_GOAWAY) {
    got_goaway_ = true;
    if (client_.recorder.history.event(EventKind::signal)) client_.recorder.note_once(EventKind::goaway);
  }
  Http2Stream* stream = find(head.stream_id);
  if (!stream || (head.type != NGHTTP2_DATA && head.type != NGHTTP2_HEADERS)) return;
  if (head.flags & NGHTTP2_FLAG_END_STREAM) stream->on_response_end();
  if (stream->is_answered()) closed_streams_.emplace_back(head.stream_id, NGHTTP2_NO_ERROR);
}

void Http2Connection::receive(std::string_view bytes) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  const bool failed = nghttp2_session_mem_recv(session_.get(), data, bytes.size()) < 0;
  guard_.rethrow();
  failed ? on_end(ConnectionEnd::reset) : flush();
}

void Http2Connection::flush() {
  if (connection_.closed()) return;
  send_queued();
  if (std::exchange(wants_ack_, false)) {
    // An empty SETTINGS frame is acknowledged in order, like a PING; gRPC servers hang up on a third PING.
    nghttp2_submit_settings(session_.get(), NGHTTP2_FLAG_NONE, nullptr, 0);
    ++settings_sent_;
    send_queued();
  }
  for (const auto& [id, error] : std::exchange(closed_streams_, {}))
    if (Http2Stream* stream = find(id)) stream->on_closed(error);

  if (streams_.empty() && (got_goaway_ || !kept_))
    close();
  else if (!nghttp2_session_want_read(session_.get()) && !nghttp2_session_want_write(session_.get()))
    on_end(ConnectionEnd::reset);
}

void Http2Connection::send_queued() {
  const std::uint8_t* bytes = nullptr;
  std::string frames;
  for (ssize_t size = 0; (size = nghttp2_session_mem_send(session_.get(), &bytes)) > 0;)
    frames += text(bytes, static_cast<std::size_t>(size));
  guard_.rethrow();
  connection_.send(frames);
}

void Http2Connection::on_end(ConnectionEnd how) {
  connection_.close();
  for (const auto& [id, stream] : std::exchange(streams_, {})) stream->lose(how, connection_.failure());
}

}  // namespace stopdrill
