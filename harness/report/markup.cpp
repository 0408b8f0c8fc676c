#include "report/markup.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "text/printable.hpp"

namespace stopdrill {
namespace {

std::string prose(std::string_view text, Escape plain, const auto& code) {
  const std::string line = printable(text);
  std::string marked;
  std::string_view rest = line;
  for (;;) {
    const auto open = rest.find('`'), close = rest.find('`', open + 1);
    // Backticks side by side would pair up differently in Markdown.
    if (close == rest.npos || line.find("``") != line.npos) return marked + plain(rest);
    marked += plain(rest.substr(0, open)) + code(rest.substr(open + 1, close - open - 1));
    rest.remove_prefix(close + 1);
  }
}

}  // namespace

std::string xml_text(std::string_view text) { return xml_block(printable(text)); }

std::string xml_block(std::string_view lines) {
  std::string escaped = boost::replace_all_copy(std::string(lines), "&", "&amp;");
  boost::replace_all(escaped, "<", "&lt;");
  boost::replace_all(escaped, ">", "&gt;");
  boost::replace_all(escaped, "\"", "&quot;");
  return escaped;
}

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '<' || c == '>' || c == '&') {
      escaped += xml_text({&c, 1});
      continue;
    }
    const bool links = (c == '/' && escaped.ends_with(':')) || (c == '.' && escaped.ends_with("www"));
    if (links || std::string_view("\\`*_[]|#~$").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
    // GitHub finds mentions and issue numbers after it has read the backslashes.
    if (c == '@' || c == '#') escaped += "&#8203;";
  }
  return escaped;
}

std::string html_prose(std::string_view text) {
  return prose(text, xml_text, [](std::string_view code) { return "<code>" + xml_text(code) + "</code>"; });
}

std::string markdown_prose(std::string_view text) {
  return prose(text, markdown_text, [](std::string_view code) { return fmt::format("`{}`", code); });
}

std::string escaped_lines(const std::vector<std::string>& lines, Escape escape, std::string_view separator) {
  std::string text;
  for (const std::string& line : lines) text.append(&line == lines.data() ? "" : separator) += escape(line);
  return text;
}

std::string markdown_block(std::string_view lines) {
  std::string fence = "```";
  while (lines.find(fence) != lines.npos) fence += fence;
  return fmt::format("{0}text\n{1}{0}\n", fence, lines);
}

}  // namespace stopdrill
