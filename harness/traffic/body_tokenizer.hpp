#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "history/history.hpp"

namespace stopdrill {

/// Reduces a response body, piece by piece, to what the judge compares. No text of it is kept.
class BodyTokenizer {
 public:
  void add(std::string_view bytes);
  /// Call it at the end of the body. Returns a token for each word, for each word with the word before it,
  /// for each empty list, for the set of its JSON keys, for its number of words, and for its rough size.
  Tokens finish();
  /// After `finish`: the CRC-32 of the body with `0` for each word that has a digit.
  std::uint32_t normalized_digest() const { return digest_; }

 private:
  void end_word();
  /// Adds a token, and returns whether it is new.
  bool keep(std::uint32_t hash, bool has_digit);
  void flush();

  std::string word_;
  bool has_digit_ = false;
  char last_punctuation_ = 0;   ///< Since the last word.
  std::uint32_t previous_ = 0;  ///< The last word with no digit.
  std::uint32_t keys_ = 0;
  std::uint32_t word_count_ = 0;
  std::size_t size_ = 0;
  std::string normalized_;  ///< Text that is not yet in `digest_`.
  std::uint32_t digest_ = 0;
  std::unordered_set<Token> tokens_;
};

}  // namespace stopdrill
