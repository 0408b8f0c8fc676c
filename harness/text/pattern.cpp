#include "text/pattern.hpp"

#include <boost/regex.hpp>

#include "text/error.hpp"

namespace stopdrill {

// Not std::regex: it recurses for each character, and a long line overflows the stack.
struct Pattern::Compiled {
  boost::regex regex;
};

Pattern::Pattern(const std::string& source) try
    : compiled_(std::make_shared<Compiled>(Compiled{boost::regex(source)})) {
} catch (const boost::regex_error& error) {
  throw bad_input("'" + source + "' is not a regular expression: " + error.what());
}

bool Pattern::captures() const { return compiled_->regex.mark_count() > 0; }

std::optional<std::string> Pattern::find(std::string_view text) const {
  boost::cmatch match;
  try {
    if (!boost::regex_search(text.data(), text.data() + text.size(), match, compiled_->regex)) return {};
  } catch (const std::runtime_error&) {
    throw bad_input("the pattern '" + compiled_->regex.str() + "' backtracks too much: simplify it");
  }
  for (int group = 1; group < static_cast<int>(match.size()); ++group)
    if (match[group].matched) return match[group].str();
  return "";
}

}  // namespace stopdrill
