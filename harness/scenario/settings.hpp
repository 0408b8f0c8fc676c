#pragma once

#include <string_view>
#include <vector>

#include "scenario/value.hpp"

namespace stopdrill {

/// The options given for one scenario: the file's, then its matrix's, then the command line's. A later
/// one overrides an earlier one. The Values must outlive it.
class Settings {
 public:
  void add(const Value& value) { values_.push_back(&value); }
  const std::vector<const Value*>& all() const { return values_; }

  /// The last value given for the key, or null.
  const Value* find(std::string_view key) const {
    const Value* last = nullptr;
    for (const Value* value : values_)
      if (value->key == key) last = value;
    return last;
  }

  /// An error about an option, with its position if the user gave it.
  Error error(std::string_view key, const std::string& message) const {
    const Value* value = find(key);
    return value ? value->error(message) : bad_input(std::string(key) + ": " + message);
  }

 private:
  std::vector<const Value*> values_;
};

}  // namespace stopdrill
