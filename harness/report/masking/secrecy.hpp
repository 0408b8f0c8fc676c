#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a name or a value says, by itself, about whether the value is a secret.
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
/// or a line at a time. Some may be the same.
std::vector<std::string> spellings_of(const std::string& value);

}  // namespace stopdrill
