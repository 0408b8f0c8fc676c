#include "scenario/variables.hpp"

#include <cstdlib>

#include "scenario/limits.hpp"
#include "scenario/read.hpp"

namespace stopdrill {
namespace {

std::string substituted(std::string_view text, const Variables& variables, std::size_t depth);

std::string take_name(std::string_view& text) {
  std::string name(text.substr(0, text.find_first_not_of(std::string(letters_and_digits) + '_')));
  if (is_number(name.substr(0, 1))) return "";
  text.remove_prefix(name.size());
  return name;
}

/// From `{A:-${B}} rest`, takes the first braces and gives what is in them.
std::string_view take_braces(std::string_view& text) {
  int open = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    open += text[i] == '{' ? 1 : text[i] == '}' ? -1 : 0;
    if (open > 0) continue;
    const std::string_view inside = text.substr(1, i - 1);
    text.remove_prefix(i + 1);
    return inside;
  }
  throw bad_input("${ is never closed. For a literal one write $${");
}

std::string evaluated(std::string_view form, const Variables& variables, std::size_t depth) {
  const std::string name = take_name(form);
  const auto value = variables.find(name);
  if (!name.empty() && form.empty()) return value ? *value : variables.unset(name);
  const bool colon = form.starts_with(':');
  form.remove_prefix(colon ? 1 : 0);
  if (name.empty() || form.find_first_of("-+?") != 0 || depth == limits::nesting)
    throw bad_input("expected ${NAME} or ${NAME:-DEFAULT}. For a literal ${ write $${");
  const bool is_set = value && !(colon && value->empty());
  if (form.starts_with('+')) return is_set ? substituted(form.substr(1), variables, depth + 1) : "";
  if (is_set) return value.value_or("");
  return form.starts_with('-') ? substituted(form.substr(1), variables, depth + 1) : variables.unset(name);
}

std::string substituted(std::string_view text, const Variables& variables, std::size_t depth) {
  std::string out;
  for (std::size_t at = 0; (at = text.find('$')) != text.npos;) {
    out += text.substr(0, at);
    text.remove_prefix(at + 1);
    if (text.starts_with(variables.compose ? "$" : "${")) {
      out += '$';
      text.remove_prefix(1);
    } else if (text.starts_with('{')) {
      out += evaluated(take_braces(text), variables, depth);
    } else {
      const std::string name = variables.compose ? take_name(text) : "";
      out += name.empty() ? "$" : evaluated(name, variables, depth);
    }
  }
  return out.append(text);
}

}  // namespace

std::optional<std::string> from_environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? std::optional<std::string>(value) : std::nullopt;
}

void substitute(Value& value, const Variables& variables) {
  value.text = value.blame([&] { return substituted(value.text, variables, 0); });
  for (Value& item : value.items) substitute(item, variables);
}

}  // namespace stopdrill
