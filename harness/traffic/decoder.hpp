#pragma once

#include <functional>
#include <string_view>

namespace stopdrill {

/// Takes decoded bytes, and returns whether it wants more.
using DecodedSink = std::function<bool(std::string_view)>;

/// Undoes a response's Content-Encoding, piece by piece. It stops at bytes that it cannot decode.
using Decoder = std::function<void(std::string_view)>;

/// Empty unless the encoding is gzip, deflate, br or zstd.
Decoder decoder_for(std::string_view encoding, DecodedSink sink);

}  // namespace stopdrill
