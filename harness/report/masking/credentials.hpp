#pragma once

#include "scenario/scenario.hpp"

// Recognises secrets: by the names that they follow, by where they stand and by their shape.
namespace stopdrill {

/// `apiKey` and `X-Api-Key` are `API_KEY` and `X_API_KEY`.
std::string variable_name(const std::string& name);

enum class Secrecy {
  harmless,  ///< `TOKEN_FILE`, `REQUEST_ID`: no secret, however random its value.
  unknown,
  possible,  ///< `AUTH_PROVIDER`, `key`: a secret unless its value is plain.
  certain,   ///< `DB_PASSWORD`.
};
Secrecy secrecy_of(const std::string& name);

/// A word or two, a number, an address or a path made of words: a value that any text may contain.
bool is_plain(std::string_view value);
/// Too short or too common to be masked wherever it appears: `abc`, `1234`, `postgres`.
bool is_common(std::string_view value);
/// Letters of both cases and digits, mixed as in a generated key.
bool is_random(std::string_view value);
/// 32 hexadecimal digits or more, or a UUID.
bool is_long_hex(std::string_view value);
/// A value that only takes the place of a secret: a switch, a file, a variable, a placeholder or a pattern.
bool is_stand_in(std::string_view value);

/// The ways in which a program may write a value to its log: as it is, URL-encoded or decoded, JSON-escaped,
/// quoted for a shell, or a line at a time. Some may be the same.
std::vector<std::string> spellings_of(const std::string& value);

struct Credential {
  std::string name;  ///< A variable name, made from the option, key or header that it came from.
  std::string value;
  std::string before;  ///< The word that it follows, such as `password=`.
};

/// The word before `at`, with what separates them.
std::string word_before(std::string_view text, std::size_t at);

std::vector<Credential> credentials_in(const Variable& variable);
/// In the words of a command. A header is such a word.
std::vector<Credential> credentials_in(const std::vector<std::string>& words);
/// In a command line, a URL or a body.
std::vector<Credential> credentials_in(std::string_view text);
/// Only those that their shape shows. This is for a log, where `token: expired` is not a secret.
std::vector<Credential> credentials_by_shape(std::string_view text);

}  // namespace stopdrill
