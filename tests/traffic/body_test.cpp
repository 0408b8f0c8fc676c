#include <zlib.h>
#include <zstd.h>

#include "history/thresholds.hpp"
#include "support/catch.hpp"
#include "traffic/body_tokenizer.hpp"
#include "traffic/decoder.hpp"

namespace stopdrill::test {
namespace {

std::pair<Tokens, std::uint32_t> words_of(std::string_view body, std::size_t piece) {
  BodyTokenizer words;
  for (std::size_t at = 0; at < body.size(); at += piece) words.add(body.substr(at, piece));
  Tokens tokens = words.finish();
  return {tokens, words.normalized_digest()};
}

std::string decoded(std::string_view encoding, std::string_view bytes, std::size_t piece) {
  std::string text;
  const Decoder decoder =
      decoder_for(encoding, [&](std::string_view part) { return text.append(part).size() < 500'000; });
  for (std::size_t at = 0; at < bytes.size(); at += piece) decoder(bytes.substr(at, piece));
  return text;
}

std::string with_zstd(const std::string& text) {
  std::string bytes(ZSTD_compressBound(text.size()), '\0');
  return bytes.substr(0, ZSTD_compress(bytes.data(), bytes.size(), text.data(), text.size(), 1));
}

std::string with_deflate(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::string bytes(size, '\0');
  compress(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
           text.size());
  return bytes.substr(0, size);
}

}  // namespace

TEST_CASE("a body's words do not depend on how it arrives") {
  const std::string body = R"({"at": "2026-01-02T03:04:05Z", "rows":[{"id":7,"name":"caf\u00e9"}]})";
  CHECK(words_of(body, 1) == words_of(body, body.size()));
}

TEST_CASE("the wording leaves out clocks and ids, and the tokens do not") {
  const auto first = words_of("saved 9f3a-11 at 10:00:01", 4),
             second = words_of("saved 77c0-12 at 10:00:02", 4);
  CHECK(first.second == second.second);
  CHECK(first.first != second.first);
  CHECK(words_of("error 9f3a-11 at 10:00:01", 4).second != first.second);
}

TEST_CASE("the tokens of a body are bounded") {
  std::string body;
  for (int i = 0; i < 100'000; ++i) body += std::to_string(i) + ' ';
  CHECK(words_of(body, 4096).first.size() <= threshold::most_tokens + 3);
}

TEST_CASE("a body is decoded in any pieces, and no further than is wanted") {
  const std::string text(100'000, 'x'), huge(5'000'000, 'x');
  const std::size_t piece = GENERATE(1, 1 << 20);
  CHECK(decoded("zstd", with_zstd(text), piece) == text);
  CHECK(decoded("deflate", with_deflate(text), piece) == text);
  CHECK(decoded("zstd", with_zstd(huge), piece).size() < 600'000);
  for (const char* encoding : {"gzip", "br", "zstd"})
    CHECK(decoded(encoding, "\xff\xff not that at all", piece).empty());
  CHECK_FALSE(decoder_for("identity", nullptr));
}

}  // namespace stopdrill::test
