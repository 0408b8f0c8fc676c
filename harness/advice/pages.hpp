#pragma once

#include <string>
#include <vector>

// The catalogue as pages to read, for `stopdrill explain` and for the manual.
namespace stopdrill {

struct PageBlock {
  enum class Kind { heading, paragraph, item, code };
  Kind kind{};
  std::string text;
  std::string label;  ///< What an item is about, or the language of the code.
};

using Page = std::vector<PageBlock>;

/// One line for each finding and each symptom.
Page index_page();

/// The page for a finding's id or a symptom's number. Throws a bad-input Error for any other topic.
Page topic_page(const std::string& topic);

/// The whole catalogue, for docs/findings.md.
Page full_page();

}  // namespace stopdrill
