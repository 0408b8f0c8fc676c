#include "scenario/variables.hpp"

#include <cstdlib>

#include "scenario/limits.hpp"
#include "scenario/read.hpp"
#include "text/placeholders.hpp"

namespace stopdrill {
namespace {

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

/// Writes one text with its variables replaced.
struct VariableExpander {
  struct Written {
    std::string name;
    std::size_t at;
    std::size_t size;
  };

  const SubstitutionRules& rules;
  std::string out;
  std::vector<Written> written;  ///< Where the value of each variable is in `out`.

  void write(std::string_view text, std::size_t depth) {
    for (std::size_t at = 0; (at = text.find('$')) != text.npos;) {
      out += text.substr(0, at);
      text.remove_prefix(at + 1);
      if (text.starts_with(rules.compose ? "$" : "${")) {
        out += '$';
        text.remove_prefix(1);
      } else if (text.starts_with('{')) {
        evaluate(take_braces(text), depth);
      } else if (const std::string name = rules.compose ? take_name(text) : ""; !name.empty()) {
        evaluate(name, depth);
      } else {
        out += '$';
      }
    }
    out += text;
  }

  void write_value(const std::string& name, const std::optional<std::string>& value) {
    if (!value) {
      out += rules.unset(name);
    } else if (rules.by_name) {
      out += variable_placeholder(name);
    } else {
      written.push_back({name, out.size(), value->size()});
      out += *value;
    }
  }

  void evaluate(std::string_view form, std::size_t depth) {
    const std::string name = take_name(form);
    auto value = rules.find(name);
    if (!name.empty() && form.empty()) return write_value(name, value);
    const bool colon = form.starts_with(':');
    form.remove_prefix(colon ? 1 : 0);
    if (name.empty() || form.find_first_of("-+?") != 0 || depth == limits::nesting)
      throw bad_input("expected ${NAME} or ${NAME:-DEFAULT}. For a literal ${ write $${");
    if (colon && value == "") value.reset();
    if (form.starts_with(value ? '+' : '-'))
      write(form.substr(1), depth + 1);
    else if (!form.starts_with('+'))
      write_value(name, value);
  }
};

}  // namespace

std::optional<std::string> from_environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? std::optional<std::string>(value) : std::nullopt;
}

std::vector<Substitution> substitute(Value& value, const SubstitutionRules& rules) {
  VariableExpander expander{rules};
  value.blame([&] { expander.write(value.text, 0); });
  value.text = expander.out;
  std::vector<Substitution> all;
  all.reserve(expander.written.size());
  for (const auto& [name, at, size] : expander.written)
    all.push_back(substitution_in(value.text, at, size, name));
  for (Value& item : value.items) std::ranges::move(substitute(item, rules), std::back_inserter(all));
  return all;
}

Substitution substitution_in(std::string_view text, std::size_t at, std::size_t size, std::string name) {
  const std::string_view before = text.substr(0, at), after = text.substr(at + size);
  return {std::move(name), std::string(text.substr(at, size)),
          std::string(before.substr(before.find_last_not_of(letters_and_digits) + 1)),
          std::string(after.substr(0, after.find_first_not_of(letters_and_digits)))};
}

}  // namespace stopdrill
