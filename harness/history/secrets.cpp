#include "history/secrets.hpp"

#include <fmt/format.h>

#include <boost/nowide/utf/convert.hpp>
#include <charconv>
#include <sstream>

#include "history/credentials.hpp"
#include "history/fields.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

/// Masking a shorter value would garble ordinary words and numbers.
constexpr std::size_t shortest = 8;
constexpr std::size_t shortest_at_cut = 3;
constexpr std::size_t largest_body = 16'384;

std::string url_decoded(std::string_view text, char plus) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      plain += static_cast<char>(byte);
      i += 2;
    } else {
      plain += text[i] == '+' ? plus : text[i];
    }
  }
  return plain;
}

std::string url_encoded(std::string_view text, std::string_view kept, std::string_view space) {
  std::string encoded;
  for (const unsigned char c : text) {
    if (std::isalnum(c) || kept.find(static_cast<char>(c)) != std::string_view::npos)
      encoded += static_cast<char>(c);
    else
      encoded += c == ' ' ? std::string(space) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

/// Encoders differ: Python escapes all but ASCII, Go escapes `<>&`, and PHP escapes `/`.
std::string json_escaped(std::string_view text, bool ascii, std::u16string_view also) {
  using boost::nowide::utf::convert_string;
  constexpr std::u16string_view special = u"\"\\\n\r\t/", letters = u"\"\\nrt/";
  std::u16string escaped;
  for (const char16_t c : convert_string<char16_t>(text.data(), text.data() + text.size())) {
    if (c >= ' ' && c != '"' && c != '\\' && (c < 0x80 || !ascii) && also.find(c) == also.npos) {
      escaped += c;
    } else if (const auto at = special.find(c); at != special.npos) {
      escaped += {u'\\', letters[at]};
    } else {
      const std::string code = fmt::format("\\u{:04x}", static_cast<int>(c));
      escaped.append(code.begin(), code.end());
    }
  }
  return convert_string<char>(escaped.data(), escaped.data() + escaped.size());
}

/// The ways in which a target may echo a value to its log.
std::vector<std::string> echoes(const std::string& value) {
  std::vector<std::string> all;
  for (const std::string& plain : {value, url_decoded(value, '+'), url_decoded(value, ' ')}) {
    all.insert(all.end(), {plain, url_encoded(plain, "-._~", "%20"), url_encoded(plain, "-._~", "+"),
                           url_encoded(plain, "-._~/", "%20"), url_encoded(plain, "-._~!*'()", "%20"),
                           json_escaped(plain, false, u""), json_escaped(plain, true, u""),
                           json_escaped(plain, false, u"<>&"), json_escaped(plain, true, u"/")});
    std::istringstream lines(plain);
    for (std::string line; std::getline(lines >> std::ws, line);) all.push_back(printable(line));
  }
  return all;
}

void leave_out_body(Scenario& scenario) {
  if (!scenario.data) return;
  const std::string& body = *scenario.data;
  const auto binary = [](unsigned char c) { return c < ' ' && !std::isspace(c); };
  if (body.size() <= largest_body && std::ranges::none_of(body, binary) &&
      body == boost::nowide::utf::convert_string<char>(body.data(), body.data() + body.size()))
    return;
  scenario.data = fmt::format("[{} bytes left out]", body.size());
  // A repro script then asks for the file, as it does for a secret.
  if (scenario.data_file.empty()) scenario.data_file = fmt::format("{}BODY_FILE]", mask_opening);
}

}  // namespace

Secrets::Secrets(std::span<const Scenario> scenarios, const char* const* environment) {
  // The environment comes first, so that a mask names the variable that the user already has.
  for (; *environment; ++environment) {
    const std::string entry = *environment;
    const auto equals = entry.find('=');
    learn(credentials_in(Variable{entry.substr(0, equals), entry.substr(equals + 1)}));
  }
  for (const Scenario& scenario : scenarios) learn(credentials_in(scenario));
}

void Secrets::learn(const std::vector<Variable>& found) {
  for (const auto& [source, value] : found) {
    if (value.size() < shortest || !values_.insert(value).second) continue;
    const int use = ++uses_[source];
    const std::string name = use == 1 ? source : fmt::format("{}_{}", source, use);
    names_[value] = name;
    for (const std::string& echo : echoes(value))
      if (echo.size() >= shortest) names_.emplace(echo, name);
  }
}

std::string Secrets::replace(std::string_view text, bool cut) const {
  std::string masked;
  std::size_t covered = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i), start = rest.substr(0, shortest);
    const std::string* name = nullptr;
    // Every position is tried, even inside a mask, since two secrets may overlap.
    for (auto it = names_.lower_bound(start); it != names_.end() && it->first.starts_with(start); ++it) {
      const auto& [value, source] = *it;
      const bool here =
          rest.starts_with(value) || (cut && rest.size() >= shortest_at_cut && value.starts_with(rest));
      const std::size_t end = std::min(i + value.size(), text.size());
      if (here && end > covered) {
        covered = end;
        name = &source;
      }
    }
    if (name) masked += fmt::format("{}{}]", mask_opening, *name);
    if (i >= covered) masked += text[i];
  }
  return masked;
}

std::string Secrets::mask(std::string_view text, bool cut) const {
  std::string masked = replace(text, cut);
  if (masked.find('\x1b') == std::string::npos) return masked;
  // Taking out colour codes joins the pieces of a secret that they split.
  const std::string plain = printable(masked), again = replace(plain, cut);
  return again == plain ? masked : again;
}

std::string Secrets::mask(std::string_view text) const { return mask(text, false); }

void Secrets::mask(Run& run) const {
  Secrets all = *this;
  for (const Result& result : run.scenarios)
    for (const JudgedDrill& history : result.drills)
      for (const auto* processes : {&history.tree, &history.survivors})
        for (const Process& process : *processes) all.learn(credentials_in(process.command));

  for (Result& result : run.scenarios) {
    leave_out_body(result.scenario);
    // The name of a platform is ours, and is looked up again.
    const std::string platform = result.scenario.platform;
    for_each_string(result, [&]<class Holder>(std::string& text, const Holder& holder) {
      if constexpr (std::is_same_v<Holder, LogLine>)
        text = all.mask(text, holder.cut);
      else
        text = all.mask(text);
    });
    result.scenario.platform = platform;
  }
}

}  // namespace stopdrill
