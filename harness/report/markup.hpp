#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stopdrill {

/// One printable line that stays plain text in XML and HTML, also in a quoted attribute.
std::string xml_text(std::string_view text);
/// The same for several lines that are printable already.
std::string xml_block(std::string_view lines);

/// One printable line that stays plain text in Markdown, also in a table: no markup, link or mention.
std::string markdown_text(std::string_view text);

/// The same for a sentence, whose `code` between backticks stays code. Not for a table.
std::string html_prose(std::string_view text);
std::string markdown_prose(std::string_view text);

using Escape = std::string (*)(std::string_view);
std::string escaped_lines(const std::vector<std::string>& lines, Escape escape,
                          std::string_view separator = "\n");

/// A code block that `lines` cannot close.
std::string markdown_block(std::string_view lines);

}  // namespace stopdrill
