#include "scenario/choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <numeric>
#include <utility>

#include "text/error.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

constexpr std::size_t longest_word = 80;

// Words that people may type, each with the name that stopdrill uses for it.
constexpr auto synonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"method", "request"},
    {"body", "data"},
    {"url", "path"},
    {"args", "command"},
    {"cmd", "command"},
    {"k8s", "kubernetes"},
    {"compose", "docker"},
    {"ws", "websocket"},
    {"http2", "h2"},
});

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string quote(std::string_view text) {
  // Cutting it short could leave a part of a secret, which masking would not recognise.
  if (text.size() > longest_word) return fmt::format("a text of {} bytes", text.size());
  return "'" + printable(text) + "'";
}

std::string normal_form(std::string_view word) {
  std::string form = boost::to_lower_copy(std::string(word), std::locale::classic());
  std::ranges::replace(form, '_', '-');
  return form;
}

std::string nearest(std::string_view word, const Words& choices) {
  const std::string typed = normal_form(word.substr(0, longest_word));
  for (const auto& [synonym, name] : synonyms)
    if (typed == synonym && std::ranges::count(choices, name)) return std::string(name);
  std::string best;
  std::size_t least = std::min(typed.size(), typed.size() / 3 + 2);
  for (const std::string& choice : choices) {
    const std::string form = normal_form(choice);
    std::size_t distance = std::ranges::is_permutation(typed, form) ? 1 : edit_distance(typed, form);
    // A shortened or extended name, such as `grace-period`, is closer than its edit distance says.
    const bool shares_start = form.starts_with(typed) || typed.starts_with(form);
    if (shares_start && std::min(typed.size(), form.size()) >= 3)
      distance = std::min<std::size_t>(distance, 2);
    if (distance < least) {
      least = distance;
      best = choice;
    }
  }
  return best;
}

std::size_t choose(std::string_view word, const Words& choices, std::string_view noun) {
  const auto found = std::ranges::find(choices, normal_form(word), normal_form);
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  const std::string near = nearest(word, choices);
  throw bad_input(fmt::format("unknown {} {}{} Choose from: {}", noun, quote(word),
                              near.empty() ? "." : "; did you mean '" + near + "'?",
                              fmt::join(choices, ", ")));
}

}  // namespace stopdrill
