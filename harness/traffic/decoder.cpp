// libcurl could decode too, but only for the requests that it sends, and it would add an Accept-Encoding.
#include "traffic/decoder.hpp"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <zlib.h>
#include <zstd.h>

#include <array>

namespace stopdrill {
namespace {

const unsigned char* start_of(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

class Zlib : public Decoder {
 public:
  // 32 more than the window's bits accepts both gzip's header and deflate's.
  Zlib() { inflateInit2(&stream_, MAX_WBITS + 32); }
  ~Zlib() override { inflateEnd(&stream_); }

 private:
  long step(std::string_view& bytes, unsigned char* out, std::size_t room) override {
    stream_.next_in = start_of(bytes);
    stream_.avail_in = static_cast<uInt>(bytes.size());
    stream_.next_out = out;
    stream_.avail_out = static_cast<uInt>(room);
    const int result = inflate(&stream_, Z_NO_FLUSH);
    bytes.remove_prefix(bytes.size() - stream_.avail_in);
    // A gzip body may have several members.
    if (result == Z_STREAM_END) inflateReset(&stream_);
    return result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR
               ? static_cast<long>(room - stream_.avail_out)
               : -1;
  }

  z_stream stream_{};
};

class Brotli : public Decoder {
 public:
  ~Brotli() override { BrotliDecoderDestroyInstance(state_); }

 private:
  long step(std::string_view& bytes, unsigned char* out, std::size_t room) override {
    if (BrotliDecoderIsFinished(state_)) return -1;
    const unsigned char* in = start_of(bytes);
    std::size_t in_left = bytes.size(), out_left = room;
    const auto result = BrotliDecoderDecompressStream(state_, &in_left, &in, &out_left, &out, nullptr);
    bytes.remove_prefix(bytes.size() - in_left);
    return result == BROTLI_DECODER_RESULT_ERROR ? -1 : static_cast<long>(room - out_left);
  }

  BrotliDecoderState* state_ = BrotliDecoderCreateInstance(nullptr, nullptr, nullptr);
};

class Zstd : public Decoder {
 public:
  ~Zstd() override { ZSTD_freeDCtx(context_); }

 private:
  long step(std::string_view& bytes, unsigned char* out, std::size_t room) override {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    ZSTD_outBuffer written{out, room, 0};
    const std::size_t result = ZSTD_decompressStream(context_, &written, &in);
    bytes.remove_prefix(in.pos);
    return ZSTD_isError(result) ? -1 : static_cast<long>(written.pos);
  }

  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

}  // namespace

std::unique_ptr<Decoder> Decoder::of(std::string_view encoding) {
  if (encoding == "gzip" || encoding == "x-gzip" || encoding == "deflate") return std::make_unique<Zlib>();
  if (encoding == "br") return std::make_unique<Brotli>();
  if (encoding == "zstd") return std::make_unique<Zstd>();
  return nullptr;
}

void Decoder::add(std::string_view bytes, const Sink& sink) {
  std::array<unsigned char, 16384> buffer;
  for (bool more = true; more && !stopped_;) {
    const long size = step(bytes, buffer.data(), buffer.size());
    stopped_ =
        size < 0 || !sink({reinterpret_cast<const char*>(buffer.data()), static_cast<std::size_t>(size)});
    more = !bytes.empty() || size == std::ssize(buffer);
  }
}

}  // namespace stopdrill
