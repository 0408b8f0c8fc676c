#pragma once

#include <map>
#include <string>
#include <vector>

#include "text/error.hpp"
#include "text/names.hpp"

// Reads the files of this folder, which are built into the program. Paths start here: `findings/killed.txt`.
// docs/advice.md describes the format. A mistake in a file throws an Error that says where it is.
namespace stopdrill {

/// Throws if there is no such file.
std::string_view embedded_file(std::string_view path);

/// The paths that start with `folder`, in alphabetical order.
std::vector<std::string_view> embedded_files_in(std::string_view folder);

/// The `key: value` lines at the top of a file, or those that belong to one `[name]`.
struct TextSection {
  std::string location;  ///< `advice/findings/killed.txt:12`
  std::vector<std::string> names;
  std::map<std::string, std::string, std::less<>> values;

  /// Empty if the key is missing.
  std::string get(std::string_view key) const;
  std::string require(std::string_view key) const;
  std::vector<std::string> words(std::string_view key) const;
  /// Whether it has `key: yes`.
  bool is_set(std::string_view key) const;
  void allow_only(std::initializer_list<std::string_view> keys) const;
  Error error(const std::string& problem) const { return cannot_run(location + ": " + problem); }

  /// The enumerator that a word of this section names.
  template <Named E>
  E to(const std::string& word) const {
    if (const auto value = named<E>(word)) return *value;
    throw error("unknown name `" + word + "`");
  }
};

struct TextFile {
  TextSection top;
  std::vector<TextSection> sections;
};

/// `path` is used only in error messages.
TextFile parse_text_file(std::string_view path, std::string_view text);

/// Parses an embedded file, and inserts the shared texts that it names.
TextFile read_text_file(std::string_view path);

}  // namespace stopdrill
