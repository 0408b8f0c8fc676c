#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenario/scenario.hpp"

// Finds secrets in text, by the names that they follow, by where they stand and by their shape.
namespace stopdrill {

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
