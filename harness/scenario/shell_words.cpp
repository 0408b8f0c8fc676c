#include <fmt/format.h>

#include <utility>

#include "scenario/read.hpp"

namespace stopdrill {
namespace {

bool is_among(char letter, std::string_view letters) { return letters.find(letter) != letters.npos; }

}  // namespace

std::vector<std::string> split_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  const auto word = [&]() -> std::string& {
    return std::exchange(in_word, true) ? words.back() : words.emplace_back();
  };
  char open_quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    const bool escapes = letter == '\\' && i + 1 < line.size() &&
                         (!open_quote || (open_quote == '"' && is_among(line[i + 1], "\"\\$`\n")));
    if (escapes) {
      if (line[++i] != '\n') word() += line[i];
    } else if (open_quote) {
      if (letter == open_quote)
        open_quote = 0;
      else
        word() += letter;
    } else if (is_among(letter, "'\"")) {
      open_quote = letter;
      word();
    } else if (is_among(letter, " \t\r\n")) {
      in_word = false;
    } else if (is_among(letter, "|&;<>`")) {
      throw bad_input(fmt::format(
          "no shell runs this command, so {} would not work. Quote it, or write sh -c '...'", letter));
    } else {
      word() += letter;
    }
  }
  if (open_quote) throw bad_input(fmt::format("the quote {} is never closed", open_quote));
  return words;
}

}  // namespace stopdrill
