// libcurl could decode too, but only for the requests that it sends, and it would add an Accept-Encoding.
#include "traffic/decoder.hpp"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <memory>

namespace stopdrill {
namespace {

using Buffer = std::array<unsigned char, 16384>;

/// Takes from the front of its input, and returns how much it wrote, or a negative number for bad input.
using Step = std::function<long(std::string_view&, Buffer&)>;

Step zlib_step() {
  const std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* ended) {
    inflateEnd(ended);
    delete ended;
  });
  // 32 more than the window's bits accepts both gzip's header and deflate's.
  inflateInit2(stream.get(), MAX_WBITS + 32);
  return [stream](std::string_view& bytes, Buffer& out) {
    stream->next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream->avail_in = static_cast<uInt>(bytes.size());
    stream->next_out = out.data();
    stream->avail_out = static_cast<uInt>(out.size());
    const int result = inflate(stream.get(), Z_NO_FLUSH);
    bytes.remove_prefix(bytes.size() - stream->avail_in);
    // A gzip body may have several members.
    if (result == Z_STREAM_END) inflateReset(stream.get());
    const bool is_good = result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR;
    return is_good ? static_cast<long>(out.size() - stream->avail_out) : -1;
  };
}

Step brotli_step() {
  const std::shared_ptr<BrotliDecoderState> state(BrotliDecoderCreateInstance(nullptr, nullptr, nullptr),
                                                  BrotliDecoderDestroyInstance);
  return [state](std::string_view& bytes, Buffer& out) -> long {
    if (BrotliDecoderIsFinished(state.get())) return -1;
    const auto* in = reinterpret_cast<const unsigned char*>(bytes.data());
    unsigned char* next = out.data();
    std::size_t in_left = bytes.size(), out_left = out.size();
    const auto result = BrotliDecoderDecompressStream(state.get(), &in_left, &in, &out_left, &next, nullptr);
    bytes.remove_prefix(bytes.size() - in_left);
    return result == BROTLI_DECODER_RESULT_ERROR ? -1 : next - out.data();
  };
}

Step zstd_step() {
  const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  return [context](std::string_view& bytes, Buffer& out) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    ZSTD_outBuffer written{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context.get(), &written, &in);
    bytes.remove_prefix(in.pos);
    return ZSTD_isError(result) ? -1 : static_cast<long>(written.pos);
  };
}

}  // namespace

Decoder decoder_for(std::string_view encoding, DecodedSink sink) {
  Step step;
  if (encoding == "gzip" || encoding == "x-gzip" || encoding == "deflate") step = zlib_step();
  if (encoding == "br") step = brotli_step();
  if (encoding == "zstd") step = zstd_step();
  if (!step) return nullptr;
  return [step, sink = std::move(sink), stopped = false](std::string_view bytes) mutable {
    Buffer buffer;
    for (bool more = true; more && !stopped;) {
      const long size = step(bytes, buffer);
      stopped =
          size < 0 || !sink({reinterpret_cast<const char*>(buffer.data()), static_cast<std::size_t>(size)});
      more = !bytes.empty() || size == std::ssize(buffer);
    }
  };
}

}  // namespace stopdrill
