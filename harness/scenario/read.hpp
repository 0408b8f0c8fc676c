#pragma once

#include "scenario/choice.hpp"
#include "scenario/value.hpp"
#include "text/duration.hpp"
#include "text/signal.hpp"

// Readers for the general types of a Value. Each throws the Value's error if it is not of that type.
namespace stopdrill {

constexpr std::string_view name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
constexpr std::string_view letters_and_digits = name_characters.substr(0, 62);

/// Whether the text is not empty, and has only letters, digits and the `other` characters.
bool is_word(std::string_view text, std::string_view other);
bool is_number(std::string_view text);

/// Throws a bad-input Error if it cannot be read or is larger than `limit`.
std::string read_file(const std::string& path, std::size_t limit);

/// Splits a command at spaces, with a shell's quotes and backslashes and none of its expansions. Throws a
/// bad-input Error for an open quote, or an operator that only a shell could carry out.
Words split_words(std::string_view line);
/// The reverse, with every word in single quotes.
std::string join_words(Words words);

/// Any bytes. It may be empty.
std::string bytes_of(const Value& value);
/// Text for an argument or a variable: it may be empty, but has no NUL.
std::string argument_of(const Value& value);
/// The same, but not empty.
std::string text_of(const Value& value);
bool flag_of(const Value& value);
int integer_of(const Value& value, int least, int most);
int port_of(const Value& value);
Duration duration_of(const Value& value);
Duration positive_duration_of(const Value& value);
Signal signal_of(const Value& value);
std::string pattern_of(const Value& value);
/// Absolute, unless it starts with a placeholder.
std::string file_of(const Value& value);
/// A list, or text split as a shell splits words.
Words command_of(const Value& value);

template <Named E>
E choice_of(const Value& value, std::string_view noun) {
  const std::string word = text_of(value);
  return value.blame([&] { return static_cast<E>(choose(word, words_of<E>(), noun)); });
}

/// The items of a list, or the one value.
std::vector<Value> each(const Value& value);
/// The same, with text split at commas.
std::vector<Value> each_word(const Value& value);
/// The entries of a map.
const std::vector<Value>& entries_of(const Value& value);

/// The error for a map's entry whose key is not one of `keys`, which suggests the closest of them.
Error unknown_key(const Value& entry, const Words& keys);

/// The documents that are not empty, with aliases and `<<` expanded. Placeholders and `${VAR}` need no
/// quotes. Throws a bad-input Error with the position of a syntax error, a repeated key or an exceeded limit.
std::vector<Value> parse_yaml(std::string source, const std::string& file);

std::vector<Value> read_yaml(const std::string& file);

/// The text as a YAML scalar that reads back the same, also inside brackets.
std::string yaml_scalar(const std::string& text);

}  // namespace stopdrill
