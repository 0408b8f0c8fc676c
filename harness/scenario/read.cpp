#include "scenario/read.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "scenario/limits.hpp"
#include "text/pattern.hpp"

namespace stopdrill {

bool is_word(std::string_view text, std::string_view other) {
  return !text.empty() && text.find_first_not_of(std::string(letters_and_digits).append(other)) == text.npos;
}

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789.") == text.npos;
}

std::string read_file(const std::string& path, std::size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 16384> block{};
  while (file && bytes.size() <= limit)
    bytes.append(block.data(), static_cast<std::size_t>(file.read(block.data(), block.size()).gcount()));
  if (bytes.size() > limit)
    throw bad_input(fmt::format("{} is larger than the limit of {} MiB", path, limit / limits::mebibyte));
  if (!file.eof()) throw bad_input(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  return bytes;
}

Words split_words(std::string_view line) {
  const auto is_among = [](char letter, std::string_view set) { return set.find(letter) != set.npos; };
  Words words;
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

std::string join_words(Words words) {
  for (std::string& word : words) word = "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
  return fmt::to_string(fmt::join(words, " "));
}

std::string bytes_of(const Value& value) {
  if (!value) throw value.error("needs a value");
  if (!value.is_text())
    throw value.error(fmt::format("expected one value, not a {}. If this is text, put it in quotes",
                                  value.is_list() ? "list" : "map"));
  return value.text;
}

std::string argument_of(const Value& value) {
  if (bytes_of(value).find('\0') != std::string::npos) throw value.error("cannot contain a NUL character");
  return value.text;
}

std::string text_of(const Value& value) {
  if (argument_of(value).empty()) throw value.error("cannot be empty");
  return value.text;
}

bool flag_of(const Value& value) {
  const std::string word = normal_form(text_of(value));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw value.error("expected true or false, not " + quote(value.text));
}

int integer_of(const Value& value, int least, int most) {
  const std::string text = text_of(value);
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most)
    throw value.error(fmt::format("expected a whole number from {} to {}, not {}", least, most, quote(text)));
  return number;
}

int port_of(const Value& value) { return integer_of(value, 1, 65535); }

Duration duration_of(const Value& value) {
  const std::string text = text_of(value);
  const auto duration = parse_duration(text);
  if (!duration && is_number(text) && text.size() < 10)
    throw value.error(fmt::format("{0} needs a unit: {0}s or {0}ms", text));
  if (!duration) throw value.error("expected a duration such as 250ms, 1.5s or 2m, not " + quote(text));
  if (*duration > limits::duration)
    throw value.error(fmt::format("{} is longer than the limit of {}h", quote(text), limits::duration / 1h));
  return *duration;
}

Duration positive_duration_of(const Value& value) {
  const Duration duration = duration_of(value);
  if (duration == 0s) throw value.error("must be longer than 0");
  return duration;
}

Signal signal_of(const Value& value) {
  if (const auto signal = parse_signal(text_of(value))) return *signal;
  Words known;
  for (int number = 1; number <= SIGSYS; ++number) known.push_back(name_of(Signal{number}));
  const std::string near =
      nearest(value.text.substr(normal_form(value.text).starts_with("sig") ? 3 : 0), known);
  const bool guessed = !near.empty() && !is_number(value.text);
  throw value.error(
      "unknown signal " + quote(value.text) +
      (guessed ? "; did you mean '" + near + "'?" : ". Give a name such as TERM, or its number"));
}

std::string pattern_of(const Value& value) {
  std::string source = text_of(value);
  value.blame([&] { return Pattern(source); });
  return source;
}

std::string file_of(const Value& value) {
  std::string path = text_of(value);
  if (path.starts_with('{')) return path;
  path = (std::filesystem::path(value.position.folder()) / path).lexically_normal();
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

Words command_of(const Value& value) {
  Words words;
  if (value.is_list()) {
    for (const Value& item : value.items) words.push_back(argument_of(item));
    return words;
  }
  const std::string line = text_of(value);
  return value.blame([&] { return split_words(line); });
}

std::vector<Value> each(const Value& value) { return value.is_list() ? value.items : std::vector{value}; }

std::vector<Value> each_word(const Value& value) {
  std::vector<Value> words;
  for (const Value& item : each(value)) {
    std::istringstream text(text_of(item));
    for (std::string word; std::getline(text, word, ',');) words.push_back(item.with(boost::trim_copy(word)));
  }
  return words;
}

const std::vector<Value>& entries_of(const Value& value) {
  if (!value.is_map()) throw value.error("expected a map, with a line of 'key: value' for each entry");
  return value.items;
}

Error unknown_key(const Value& entry, const Words& keys) {
  const std::string near = nearest(entry.key, keys);
  std::string hint = ". 'stopdrill run --help' lists the keys";
  if (keys.size() < 20) hint = fmt::format(". The keys here are: {}", fmt::join(keys, ", "));
  if (!near.empty()) hint = "; did you mean '" + near + "'?";
  return entry.key_position.error("unknown key " + quote(entry.key) + hint);
}

}  // namespace stopdrill
