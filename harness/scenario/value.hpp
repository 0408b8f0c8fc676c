#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/error.hpp"

namespace stopdrill {

/// Where something was written. With no file it is the command line.
struct Position {
  std::string file;
  int line = 0;
  int column = 0;

  /// A bad-input Error that begins `file:line:column`.
  Error error(const std::string& message) const;

  /// Where relative paths start; absolute.
  std::string folder() const;
};

/// What the user wrote, in a file or on the command line, before it is given a meaning.
struct Value {
  enum class Shape { none, text, list, map };

  Shape shape = Shape::none;
  std::string text;
  std::vector<Value> items;  ///< Of a list or a map, in order.
  std::string key;           ///< Its key in a map. An item of a list has the list's key.
  Position position;
  Position key_position;

  explicit operator bool() const { return shape != Shape::none; }
  bool is_text() const { return shape == Shape::text; }
  bool is_list() const { return shape == Shape::list; }
  bool is_map() const { return shape == Shape::map; }

  /// A map's entry, even one with no value, or null.
  const Value* find(std::string_view name) const;
  /// A map's entry, or an empty value, so that look-ups can be chained.
  const Value& operator[](std::string_view name) const;

  /// A copy with other text, and the same key and position.
  Value with(std::string other) const;

  /// A bad-input Error that names the position and the key.
  Error error(const std::string& message) const;

  /// Calls `read`, and adds the position and the key to an Error that it throws.
  template <class Read>
  auto blame(Read read) const {
    try {
      return read();
    } catch (const Error& cause) {
      throw error(cause.what());
    }
  }
};

/// The text of an option on the command line.
Value option_value(std::string name, std::string text);
Value option_value(const std::string& name, const std::vector<std::string>& texts);

/// The options given for one scenario: the file's, then its matrix's, then the command line's. A later
/// one overrides an earlier one. The Values must outlive it.
struct Settings {
  std::vector<const Value*> values;

  /// The last value given for the key, or null.
  const Value* find(std::string_view key) const {
    const Value* last = nullptr;
    for (const Value* value : values)
      if (value->key == key) last = value;
    return last;
  }

  /// An error about an option, with its position if the user gave it.
  Error error(std::string_view key, const std::string& message) const {
    const Value* value = find(key);
    return value ? value->error(message) : bad_input(std::string(key) + ": " + message);
  }
};

}  // namespace stopdrill
