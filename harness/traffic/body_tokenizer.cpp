#include "traffic/body_tokenizer.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <boost/container_hash/hash.hpp>
#include <cmath>

#include "history/thresholds.hpp"

namespace stopdrill {
namespace {

/// Clocks, dates, UUIDs and base64 each stay one word.
constexpr auto in_word = [] {
  std::array<bool, 256> table{};
  for (unsigned c = 0; c < table.size(); ++c)
    table.at(c) = c >= 0x80 || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  for (const unsigned char c : std::string_view("-_.:+/=")) table.at(c) = true;
  return table;
}();

std::uint32_t hash_of(std::string_view text) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
}

std::uint32_t joined(std::size_t first, std::size_t second) {
  boost::hash_combine(first, second);
  return static_cast<std::uint32_t>(first);
}

}  // namespace

void BodyTokenizer::add(std::string_view bytes) {
  bytes = bytes.substr(0, threshold::most_body_bytes - size_);
  size_ += bytes.size();
  for (const char c : bytes) {
    if (in_word[static_cast<unsigned char>(c)]) {
      word_ += c;
      has_digit_ |= c >= '0' && c <= '9';
    } else {
      if (c == ']' && last_punctuation_ == '[' && word_.empty()) keep(joined(previous_, c), false);
      end_word();
      normalized_ += c;
      if (c != ' ' && c != '\n') last_punctuation_ = c;
    }
  }
  flush();
}

void BodyTokenizer::end_word() {
  if (word_.empty()) return;
  normalized_ += has_digit_ ? std::string_view("0") : word_;
  if (const std::uint32_t key = joined(previous_, ':');
      last_punctuation_ == '"' && word_[0] == ':' && keep(key, false))
    keys_ += key;
  // A lone colon or sign must not come between a key and its value.
  if (word_.size() > 1 || std::isalnum(static_cast<unsigned char>(word_[0]))) {
    const std::uint32_t hash = hash_of(word_);
    ++word_count_;
    keep(joined(previous_, hash), has_digit_);
    if (!has_digit_) keep(previous_ = hash, false);
  }
  word_.clear();
  has_digit_ = false;
  last_punctuation_ = 0;
}

bool BodyTokenizer::keep(std::uint32_t hash, bool has_digit) {
  // The judge reserves the tokens 0 and 1.
  const Token token = std::max<Token>(hash << 1, 2) | static_cast<Token>(has_digit);
  return tokens_.size() < threshold::most_tokens && tokens_.insert(token).second;
}

void BodyTokenizer::flush() {
  digest_ = static_cast<std::uint32_t>(
      ::crc32_z(digest_, reinterpret_cast<const Bytef*>(normalized_.data()), normalized_.size()));
  normalized_.clear();
}

Tokens BodyTokenizer::finish() {
  end_word();
  flush();
  // The size is rounded to a factor of two or, for a longer body, to about 20 percent.
  const auto size = static_cast<std::size_t>(std::log2(size_ + 1) * (size_ < threshold::sized_body ? 1 : 4));
  for (const std::uint32_t whole : {joined('k', keys_), joined('w', word_count_), joined('s', size)})
    tokens_.insert(whole | 3);
  Tokens tokens(tokens_.begin(), tokens_.end());
  std::ranges::sort(tokens);
  return tokens;
}

}  // namespace stopdrill
