#include "judge/catalogue.hpp"

#include "judge/catalogue_pages.hpp"
#include "report/golden.hpp"
#include "text/error.hpp"

namespace stopdrill::test {

TEST_CASE("every finding has advice for every runtime") {
  using enum Runtime;
  for (const auto& [id, name] : names<FindingId>()) {
    INFO(name);
    CHECK(entry(id).advice.at(0).runtime == unknown);
    for (const Runtime runtime : {unknown, go, node, python, jvm, ruby, cpp}) {
      const Advice& found = advice(id, runtime);
      CHECK((found.runtime == runtime && !found.cause.empty() && !found.fix.empty()));
    }
  }
  CHECK(advice(FindingId::job_lost, nginx).runtime == unknown);
}

TEST_CASE("a code leads to its finding and to whole servers") {
  const Page page = topic_page("137");
  CHECK(page.at(0).text == "Exit code 137");
  CHECK(page.at(2).text == "killed");
  CHECK(page.back().text == contents_of(SOURCE_DIR "/harness/judge/fixes/server.py"));
  CHECK_THROWS_AS(topic_page("404"), Error);
}

TEST_CASE("the manual's list of findings is current") { check_golden("docs/findings.md", findings_manual()); }

}  // namespace stopdrill::test
