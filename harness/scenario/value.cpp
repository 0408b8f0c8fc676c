#include "scenario/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace stopdrill {

namespace fs = std::filesystem;

Error Position::error(const std::string& message) const {
  return bad_input(file.empty() ? message : fmt::format("{}:{}:{}: {}", file, line, column, message));
}

std::string Position::folder() const {
  // A pipe's name is in /dev, and nobody wants relative paths to start there.
  const bool piped = file.empty() || file.starts_with("/dev/fd/") || file == "/dev/stdin";
  return piped ? fs::current_path() : fs::weakly_canonical(fs::absolute(file).parent_path());
}

const Value* Value::find(std::string_view name) const {
  if (!is_map()) return nullptr;
  const auto found = std::ranges::find(items, name, &Value::key);
  return found == items.end() ? nullptr : &*found;
}

const Value& Value::operator[](std::string_view name) const {
  static const Value nothing;
  const Value* found = find(name);
  return found ? *found : nothing;
}

Value Value::with(std::string other) const {
  return {.shape = Shape::text,
          .text = std::move(other),
          .key = key,
          .position = position,
          .key_position = key_position};
}

Error Value::error(const std::string& message) const {
  if (key.empty()) return position.error(message);
  return position.error((position.file.empty() ? "--" : "") + key + ": " + message);
}

Value option_value(std::string name, std::string text) {
  return {.shape = Value::Shape::text, .text = std::move(text), .key = std::move(name)};
}

Value option_value(const std::string& name, const std::vector<std::string>& texts) {
  Value list{.shape = Value::Shape::list, .key = name};
  for (const std::string& text : texts) list.items.push_back(option_value(name, text));
  return list;
}

}  // namespace stopdrill
