// libFuzzer's way in. One program serves every property; FUZZ_PROPERTY names the one to try.
#include <cstdint>
#include <cstdlib>

#include "fuzz/properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("FUZZ_PROPERTY");
  static const auto property = stopdrill::fuzz::properties.at(name ? name : "");
  property({reinterpret_cast<const char*>(data), size});
  return 0;
}
