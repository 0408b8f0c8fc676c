#pragma once

#include <string>
#include <vector>

// The catalogue as text to read, for `stopdrill explain` and the manual alike.
namespace stopdrill {

struct Block {
  enum class Kind { heading, paragraph, item, code };
  Kind kind{};
  std::string text;
  std::string label;  ///< What an item is about, or the language of code.
};

using Page = std::vector<Block>;

/// Every finding and symptom, in a line each.
Page index_page();

/// The page of a finding's id or a symptom's number. Throws a bad-input Error for any other topic.
Page topic_page(const std::string& topic);

/// The whole catalogue in Markdown: docs/findings.md.
std::string findings_manual();

}  // namespace stopdrill
