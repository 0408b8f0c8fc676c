#include "advice/text_file.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <iterator>
#include <set>
#include <sstream>

#include "text/placeholders.hpp"

namespace stopdrill {
namespace {

constexpr std::pair<std::string_view, std::string_view> files[] = {
#include "files.inc"
};

std::vector<std::string> split_words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

/// Empty unless the line starts with `key: `.
std::string key_in(const std::string& line) {
  const std::size_t end = line.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-");
  return end == line.find(": ") && end != std::string::npos ? line.substr(0, end) : "";
}

}  // namespace

std::string_view embedded_file(std::string_view path) {
  for (const auto& [name, contents] : files)
    if (name == path) return contents;
  throw cannot_run("this build lacks the file advice/" + std::string(path));
}

std::vector<std::string_view> embedded_files_in(std::string_view folder) {
  std::vector<std::string_view> paths;
  for (const auto& file : files)
    if (file.first.starts_with(folder)) paths.push_back(file.first);
  return paths;
}

std::string TextSection::get(std::string_view key) const {
  const auto found = values.find(key);
  return found == values.end() ? "" : found->second;
}

std::string TextSection::require(std::string_view key) const {
  if (!values.contains(key)) throw error(fmt::format("`{}` is missing", key));
  return get(key);
}

std::vector<std::string> TextSection::words(std::string_view key) const { return split_words(get(key)); }

bool TextSection::is_set(std::string_view key) const {
  if (values.contains(key) && get(key) != "yes") throw error(fmt::format("`{}` can only be `yes`", key));
  return values.contains(key);
}

void TextSection::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const auto& [key, value] : values)
    if (std::ranges::count(keys, key) == 0) throw error("unknown key `" + key + "`");
}

TextFile parse_text_file(std::string_view path, std::string_view text) {
  TextFile file{{fmt::format("advice/{}:1", path)}};
  TextSection* section = &file.top;
  std::string* value = nullptr;  // The one that an indented line would continue.
  std::set<std::string> names;
  std::istringstream lines{std::string(text)};
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const TextSection here{fmt::format("advice/{}:{}", path, ++number)};
    if (!line.starts_with(' ')) value = nullptr;
    boost::trim(line);
    if (line.empty() || line.starts_with('#')) continue;

    if (const std::size_t end = line.find("] ");
        !value && line.starts_with('[') && end != std::string::npos) {
      section = &file.sections.emplace_back(here);
      section->names = split_words(line.substr(1, end - 1));
      if (section->names.empty()) throw here.error("the section has no name");
      for (const std::string& name : section->names)
        if (!names.insert(name).second) throw here.error("`" + name + "` has a section already");
      line.erase(0, end + 2);
      if (key_in(line).empty()) line.insert(0, "cause: ");
    }
    if (const std::string key = key_in(line); !key.empty()) {
      if (section->values.contains(key)) throw here.error("`" + key + "` is given twice");
      value = &(section->values[key] = line.substr(key.size() + 2));
    } else if (value) {
      *value += " " + line;
    } else {
      throw here.error("expected `key: text` or `[name] text`");
    }
  }
  return file;
}

TextFile read_text_file(std::string_view path) {
  static const TextSection shared = parse_text_file("shared.txt", embedded_file("shared.txt")).top;
  TextFile file = parse_text_file(path, embedded_file(path));
  const auto shared_text = [&](std::string_view name) -> std::optional<std::string> {
    if (file.top.values.contains(name)) return file.top.get(name);
    if (shared.values.contains(name)) return shared.get(name);
    return std::nullopt;
  };
  const auto fill = [&](TextSection& section) {
    for (auto& [key, value] : section.values) value = fill_placeholders(value, shared_text);
  };
  fill(file.top);
  std::ranges::for_each(file.sections, fill);
  return file;
}

}  // namespace stopdrill
