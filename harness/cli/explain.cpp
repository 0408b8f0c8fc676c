#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>

#include "advice/pages.hpp"
#include "cli/commands.hpp"
#include "report/layout.hpp"
#include "report/outputs.hpp"

namespace stopdrill {

int explain(const std::string& topic) {
  using enum PageBlock::Kind;
  const Page page = topic.empty() ? index_page() : topic_page(topic);
  const Painter paint{takes_colour(STDOUT_FILENO)};
  std::size_t labels = 0;
  for (const PageBlock& block : page)
    if (block.kind == item) labels = std::max(labels, block.label.size() + 4);

  std::string text;
  for (const auto& [kind, words, label] : page) {
    // The index is a compact list. Elsewhere a blank line separates the items.
    if (!text.empty() && (kind != item || !topic.empty())) text += '\n';
    if (kind == heading) text += paint(Style::bold, words) + '\n';
    if (kind == paragraph) text += wrapped("", words, 0);
    if (kind == item) text += wrapped(padded("  " + paint(Style::bold, label), labels), words, labels);
    if (kind == code) text += boost::replace_all_copy(words, "\t", "    ");
  }
  write_all(STDOUT_FILENO, text);
  return 0;
}

}  // namespace stopdrill
