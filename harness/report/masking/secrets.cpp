#include "report/masking/secrets.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/nowide/utf/convert.hpp>
#include <utility>

#include "report/json_keys.hpp"
#include "report/masking/credentials.hpp"
#include "text/placeholders.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

/// A shorter value may be part of an ordinary word, so it is masked only where it stands alone.
constexpr std::size_t shortest_masked_anywhere = 8;
/// Where a long log line was cut, this much of the start of a secret is masked too.
constexpr std::size_t shortest_at_cut = 3;
constexpr std::size_t largest_body = 16'384;

bool is_alphanumeric(unsigned char c) { return std::isalnum(c) != 0; }
bool is_digit(unsigned char c) { return std::isdigit(c) != 0; }

/// Whether `at` is inside a word or a number such as `127.0.0.1`, and not at its edge.
bool splits_word(std::string_view text, std::size_t at) {
  if (at == 0 || at >= text.size()) return false;
  const auto is_point = [&](std::size_t i) {
    return text[i] == '.' && i > 0 && i + 1 < text.size() && is_digit(text[i - 1]) && is_digit(text[i + 1]);
  };
  return (is_alphanumeric(text[at - 1]) && is_alphanumeric(text[at])) || is_point(at - 1) || is_point(at);
}

bool stands_alone(std::string_view text, std::size_t at, std::size_t size) {
  return !splits_word(text, at) && !splits_word(text, at + size);
}

/// The rest of the word at the start of `text` or, with `next`, all up to the end of the next word.
std::string word_after(std::string_view text, bool next) {
  const auto start = next ? std::ranges::find_if(text, is_alphanumeric) : text.begin();
  return {text.begin(), std::find_if_not(start, text.end(), is_alphanumeric)};
}

std::string assignment(const Variable& variable) { return variable.name + "=" + variable.value; }

Variable variable_of(const std::string& text) {
  return {text.substr(0, text.find('=')), text.substr(text.find('=') + 1)};
}

/// Replaces each span with its mask. In a command, a NUL separates the words.
std::string with_masks(std::string_view text, const auto& spans, bool is_command) {
  std::string masked;
  std::size_t copied = 0;
  for (const auto& [from, to, name] : spans) {
    masked += text.substr(copied, std::max(from, copied) - copied);
    masked += fmt::format("{}{}{}", mask_opening, name,
                          is_command && text.find('\0', from) < to ? several_words : "]");
    copied = to;
  }
  return masked.append(text.substr(copied));
}

/// The fields of a scenario in which a string has a meaning only together with its neighbours.
struct StructuredFields {
  std::vector<std::vector<Variable>*> environments;
  std::vector<Words*> commands;
  std::vector<Words*> headers;

  explicit StructuredFields(Scenario& scenario) : commands{&scenario.pre_stop.command} {
    const auto add = [this]<class T>(const Option& row, auto, T& field) {
      if constexpr (std::is_same_v<T, std::vector<Variable>>) environments.push_back(&field);
      if constexpr (std::is_same_v<T, Words>) {
        if (row.form == Option::Form::words) commands.push_back(&field);
        if (row.form == Option::Form::pairs) headers.push_back(&field);
      }
    };
    for_each_option(scenario, add);
    for_each_option(scenario.target, add);
    for (Service& service : scenario.services) for_each_option(service.program, add);
    for (Request& request : scenario.requests) for_each_option(request, add);
    headers.push_back(&scenario.ready_headers);
  }
};

void leave_out_large_or_binary_body(Request& request) {
  if (!request.data) return;
  const std::string& body = *request.data;
  const auto binary = [](unsigned char c) { return c < ' ' && !std::isspace(c); };
  if (body.size() <= largest_body && std::ranges::none_of(body, binary) &&
      body == boost::nowide::utf::convert_string<char>(body.data(), body.data() + body.size()))
    return;
  request.data = fmt::format("[{} bytes left out]", body.size());
  // A repro script then asks for the file, as it does for a secret.
  if (request.data_file.empty()) request.data_file = fmt::format("{}BODY_FILE]", mask_opening);
}

}  // namespace

Secrets::Secrets(std::span<const Scenario> scenarios, const char* const* environment) {
  // The environment comes first, so that a mask names the variable that the user already has.
  std::vector<Variable> inherited;
  for (; *environment; ++environment) {
    const Variable& variable = inherited.emplace_back(variable_of(*environment));
    const auto found = credentials_in(variable);
    if (!found.empty() && !is_common(variable.value)) learn_everywhere(variable);
    learn(found);
  }
  for (const Scenario& scenario : scenarios) learn(scenario, inherited);
}

void Secrets::learn(Scenario scenario, const std::vector<Variable>& environment) {
  const auto substitutions = std::exchange(scenario.substitutions, {});
  const Manifest manifest = std::exchange(scenario.manifest, {});
  // stopdrill wrote or checked these, so they add no secret.
  scenario.notes = scenario.doubts = {};
  scenario.platform = "";
  for (Request& request : scenario.requests) request.method = "";

  Words lines;
  std::vector<Credential> found;
  const auto read = [&](std::string line, const auto& part) {
    lines.push_back(std::move(line));
    std::ranges::move(credentials_in(part), std::back_inserter(found));
  };
  for (const Variable& variable : scenario.target.env)
    if (std::ranges::count(manifest.variables, variable.name))
      learn_value(variable, assignment(variable), variable.name.size() + 1);
  for (const std::string& header : scenario.ready_headers)
    if (const auto colon = header.find(": "); colon != header.npos)
      learn_value({variable_name(header.substr(0, colon)), header.substr(colon + 2)}, header, colon + 2);

  const StructuredFields parts(scenario);
  for (auto* variables : parts.environments)
    for (const Variable& variable : std::exchange(*variables, {})) read(assignment(variable), variable);
  for (Words* command : parts.commands) {
    const Words words = std::exchange(*command, {});
    read(boost::join(words, " "), words);
  }
  for (Words* headers : parts.headers)
    for (const std::string& header : std::exchange(*headers, {})) read(header, Words{header});
  for_each_string(scenario, [&](const std::string& text, const auto&) {
    if (!text.empty()) read(text.size() > largest_body ? "" : text, std::string_view(text));
  });

  for (const auto& [name, value, before, after] : substitutions) {
    if (value.empty()) continue;
    learn_value({name, value}, "", 0);
    const std::string word = fmt::format("{}{}{}", before, value, after);
    for (const std::string& line : lines)
      for (auto at = line.find(word); at != line.npos; at = line.find(word, at + 1))
        if (stands_alone(line, at, word.size())) learn_value({name, value}, line, at + before.size());
  }
  // A hook's text has only the name of a variable, but its output may show the value.
  for (const std::string& line : lines)
    fill_placeholders(line, [&](std::string_view placeholder) {
      if (const auto name = variable_in(placeholder))
        for (const Variable& variable : environment)
          if (variable.name == *name) learn_value(variable, "", 0);
      return std::nullopt;
    });
  learn(found);
}

void Secrets::learn(const std::vector<Credential>& found) {
  for (const auto& [name, value, before] : found) {
    if (!is_common(value)) learn_everywhere({name, value});
    if (value.size() < shortest_masked_anywhere || is_common(value))
      learn_in_place({name, value}, before, "");
  }
}

/// Learns a value that is hidden because of where it came from. If `line` is given, it has the value at `at`.
void Secrets::learn_value(const Variable& variable, std::string_view line, std::size_t at) {
  const std::string& value = variable.value;
  const bool everywhere = !is_common(value) && !is_plain(value);
  if (everywhere) learn_everywhere(variable);
  if (line.empty() || (everywhere && value.size() >= shortest_masked_anywhere)) return;
  learn_in_place(variable, word_before(line, at), word_after(line.substr(at + value.size()), at == 0));
}

void Secrets::learn_everywhere(const Variable& variable) {
  if (!everywhere_.insert(variable.value).second) return;
  const std::string& name = name_for(variable);
  const auto rule_for = [&](const std::string& text) {
    return Rule{name, text.size() < shortest_masked_anywhere ? Fit::whole_word : Fit::anywhere};
  };
  // A repro script needs the exact value, so this rule replaces one for the same text as an encoded value.
  rules_[variable.value] = rule_for(variable.value);
  for (const std::string& spelling : spellings_of(variable.value))
    if (spelling.size() >= std::min(shortest_masked_anywhere, variable.value.size()))
      rules_.emplace(spelling, rule_for(spelling));
}

void Secrets::learn_in_place(const Variable& variable, const std::string& before, const std::string& after) {
  if (variable.value.empty()) return;
  const Fit fit = before.empty() && after.empty() ? Fit::whole_text : Fit::whole_word;
  rules_.emplace(before + variable.value + after, Rule{name_for(variable), fit, before.size(), after.size()});
}

const std::string& Secrets::name_for(const Variable& variable) {
  std::string source = is_variable(variable.name) ? variable.name : variable_name(variable.name);
  if (source.empty()) source = "SECRET";
  auto& names = names_[source];
  return names
      .emplace(variable.value, names.empty() ? source : fmt::format("{}_{}", source, names.size() + 1))
      .first->second;
}

std::vector<Secrets::Span> Secrets::spans_in(std::string_view text, bool cut) const {
  std::vector<Span> spans;
  // Every position is tried, even inside a secret, since two may overlap.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (const auto next = cut && rest.size() >= shortest_at_cut ? rules_.lower_bound(rest) : rules_.end();
        next != rules_.end() && next->second.fit == Fit::anywhere && next->first.starts_with(rest))
      spans.push_back({at, text.size(), next->second.name});
    // The rules are sorted. So a rule that matches here is a prefix of what `rest` shares with the rule
    // before it.
    for (std::string_view start = rest; !start.empty();) {
      auto nearest = rules_.upper_bound(start);
      if (nearest == rules_.begin()) break;
      const auto& [key, rule] = *--nearest;
      const auto shared = static_cast<std::size_t>(std::ranges::mismatch(key, start).in1 - key.begin());
      start = start.substr(0, std::min(shared, key.size() - 1));
      const bool fits = rule.fit == Fit::whole_text
                            ? key.size() == text.size()
                            : rule.fit == Fit::anywhere || stands_alone(text, at, key.size());
      if (shared == key.size() && fits)
        spans.push_back({at + rule.before, at + shared - rule.after, rule.name});
    }
  }
  std::ranges::stable_sort(
      spans, [](const Span& a, const Span& b) { return std::pair(a.from, b.to) < std::pair(b.from, a.to); });
  std::vector<Span> kept;
  for (const Span& span : spans)
    if (kept.empty() || span.to > kept.back().to) kept.push_back(span);
  return kept;
}

std::string Secrets::mask(std::string_view text, bool cut) const {
  // Colour codes may split a secret, so it is also looked for without them.
  if (text.find('\x1b') != text.npos)
    if (const std::string plain = printable(text); !spans_in(plain, cut).empty()) return mask(plain, cut);
  return with_masks(text, spans_in(text, cut), false);
}

Words Secrets::mask_command(const Words& words) const {
  if (words.empty()) return {};
  // One line, so that a word is seen beside its option. No word can hold a NUL, so that marks their ends.
  const std::vector<Span> spans = spans_in(boost::join(words, " "), false);
  const std::string line = with_masks(boost::join(words, std::string(1, '\0')), spans, true);
  Words masked;
  return boost::split(masked, line, [](char c) { return c == '\0'; });
}

void Secrets::mask(Scenario& scenario) const {
  std::ranges::for_each(scenario.requests, leave_out_large_or_binary_body);
  scenario.substitutions.clear();
  Scenario given = scenario;
  for_each_string(scenario, [&](std::string& text, const auto&) { text = mask(text); });
  // Reports look these names up, so they must stay as they are.
  scenario.platform = given.platform;
  scenario.manifest.options = given.manifest.options;
  scenario.manifest.variables = given.manifest.variables;

  const StructuredFields from(given), to(scenario);
  for (std::size_t i = 0; i < to.commands.size(); ++i) *to.commands[i] = mask_command(*from.commands[i]);
  for (std::size_t i = 0; i < to.environments.size(); ++i) {
    *to.environments[i] = *from.environments[i];
    for (Variable& variable : *to.environments[i]) {
      const std::string line = mask(assignment(variable));
      // One mask may stand for the name too: `env: ["${PAIR}"]`.
      variable.value = line.substr(line.find('=') + 1);
    }
  }
}

void Secrets::mask(Run& run) const {
  Secrets all = *this;
  for (const Result& result : run.scenarios) {
    for (const std::string& line : result.error_log) all.learn(credentials_by_shape(line));
    for (const auto& drill : result.drills) {
      for (const auto* processes : {&drill.tree, &drill.survivors})
        for (const Process& process : *processes)
          all.learn(credentials_in(std::string_view(process.command)));
      for (const LogLine& line : drill.log) all.learn(credentials_by_shape(line.text));
    }
  }

  // A variable or a header that a later one replaced is in no scenario.
  all.learn(credentials_in(run.arguments));
  for (std::size_t i = 1; i < run.arguments.size() && run.arguments[i - 1] != "--"; ++i) {
    std::string& value = run.arguments[i];
    if (run.arguments[i - 1] == "--env") all.learn(credentials_in(variable_of(value)));
    if (run.arguments[i - 1] != "--data") continue;
    Request typed{.data = value};
    leave_out_large_or_binary_body(typed);
    if (!typed.data_file.empty()) value = "@" + typed.data_file;
  }

  // The arguments and the scenarios have their own rules, so they are set aside while the rest is masked.
  Words arguments = all.mask_command(std::exchange(run.arguments, {}));
  std::vector<Scenario> scenarios(run.scenarios.size());
  for (std::size_t i = 0; i < scenarios.size(); ++i) std::swap(scenarios[i], run.scenarios[i].scenario);
  for_each_string(run, [&]<class Holder>(std::string& text, const Holder& holder) {
    if constexpr (std::is_same_v<Holder, LogLine>)
      text = all.mask(text, holder.cut);
    else
      text = all.mask(text);
  });
  run.arguments = std::move(arguments);
  for (std::size_t i = 0; i < scenarios.size(); ++i)
    all.mask(run.scenarios[i].scenario = std::move(scenarios[i]));
}

}  // namespace stopdrill
