#include "text/spellings.hpp"

#include <fmt/format.h>

#include <boost/nowide/utf/convert.hpp>
#include <charconv>
#include <sstream>

#include "text/printable.hpp"

namespace stopdrill {
namespace {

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

}  // namespace

std::vector<std::string> spellings_of(const std::string& value) {
  std::vector<std::string> all;
  for (const std::string& plain : {value, url_decoded(value, '+'), url_decoded(value, ' ')}) {
    all.insert(all.end(), {plain, url_encoded(plain, "-._~", "%20"), url_encoded(plain, "-._~", "+"),
                           url_encoded(plain, "-._~/", "%20"), url_encoded(plain, "-._~!*'()", "%20"),
                           json_escaped(plain, false, u""), json_escaped(plain, true, u""),
                           json_escaped(plain, false, u"<>&"), json_escaped(plain, true, u"/")});
    std::istringstream lines(plain);
    for (std::string line; std::getline(lines >> std::ws, line);) all.push_back(printable(line));
  }
  // As the words of a command, it has lost its quotes.
  std::erase_if(all.emplace_back(value), [](char c) { return c == '"' || c == '\''; });
  return all;
}

}  // namespace stopdrill
