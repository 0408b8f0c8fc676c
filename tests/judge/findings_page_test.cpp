// Writes docs/findings.md from the advice, and checks that the committed page is the same.
#include <fmt/format.h>

#include <utility>

#include "advice/catalogue.hpp"
#include "advice/pages.hpp"
#include "report/golden.hpp"

namespace stopdrill::test {
namespace {

constexpr const char* introduction = R"(# Findings

<!-- Made from the files in harness/advice/. To renew it, run the tests with UPDATE_GOLDEN=1. -->

`stopdrill explain ID` prints the same text. Errors fail a run. `--strict` makes warnings fail too, and
`--allow ID` turns one finding into a warning. This page lists the findings, then the error codes that they
cause, and then complete servers in Go, Node and Python that shut down correctly.

A report names a cause only when the drills show it. Otherwise it says that the cause is not established, and
lists the candidates from this page. stopdrill recognises a program by its command or by its first log lines.
It gives the advice for that program if it has any, and otherwise the advice for its language.

| finding | severity | meaning |
|---|---|---|
)";

}  // namespace

TEST_CASE("the manual's list of findings is current") {
  using enum PageBlock::Kind;
  std::string text = introduction;
  for (const auto& [id, name] : names<FindingId>())
    text +=
        fmt::format("| [`{0}`](#{0}) | {1} | {2} |\n", name, name_of(entry(id).severity), entry(id).meaning);
  PageBlock::Kind last = heading;
  for (const auto& [kind, words, label] : full_page()) {
    if (std::exchange(last, kind) != item || kind != item) text += '\n';
    if (kind == heading) text += "## ";
    if (kind == item) text += fmt::format("- **{}:** ", label);
    text += kind == code ? fmt::format("```{}\n{}```\n", label, words) : words + '\n';
  }
  check_golden("docs/findings.md", text);
}

}  // namespace stopdrill::test
