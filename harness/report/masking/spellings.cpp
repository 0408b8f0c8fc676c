#include <curl/curl.h>
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/nowide/utf/convert.hpp>
#include <memory>
#include <sstream>

#include "report/masking/credentials.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string url_decoded(const std::string& text) {
  int size = 0;
  const CurlText plain(curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size),
                       curl_free);
  return plain ? std::string(plain.get(), size) : text;
}

/// Encoders differ in which characters they leave as they are. libcurl leaves only `-._~`.
std::string url_encoded(const std::string& text, std::string_view also_kept = "") {
  const CurlText escaped(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  std::string encoded = escaped ? escaped.get() : text;
  for (const char kept : also_kept) boost::replace_all(encoded, url_encoded({kept}), std::string{kept});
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
  for (const std::string& plain :
       {value, url_decoded(value), url_decoded(boost::replace_all_copy(value, "+", " "))}) {
    all.insert(all.end(), {plain, url_encoded(plain), boost::replace_all_copy(url_encoded(plain), "%20", "+"),
                           url_encoded(plain, "/"), url_encoded(plain, "!*'()"),
                           json_escaped(plain, false, u""), json_escaped(plain, true, u""),
                           json_escaped(plain, false, u"<>&"), json_escaped(plain, true, u"/")});
    std::istringstream lines(plain);
    for (std::string line; std::getline(lines >> std::ws, line);) all.push_back(printable(line));
  }
  // A value inside a command that was typed as one text.
  all.push_back(boost::replace_all_copy(value, " ", "\\ "));
  all.push_back(boost::replace_all_copy(value, "'", "'\\''"));
  // A value that was split into the words of a command has lost its quotes.
  std::erase_if(all.emplace_back(value), [](char c) { return c == '"' || c == '\''; });
  return all;
}

}  // namespace stopdrill
