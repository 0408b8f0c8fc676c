#include "judge/catalogue.hpp"

#include "history/runtime_name.hpp"
#include "judge/catalogue_pages.hpp"
#include "judge/catalogue_programs.hpp"
#include "report/golden.hpp"
#include "text/error.hpp"

namespace stopdrill::test {

TEST_CASE("every finding has advice for every runtime, and it names no other program") {
  for (const auto& [id, finding] : names<FindingId>()) {
    CHECK(entry(id).advice.at(0).runtime == Runtime::unknown);
    for (const auto& [runtime, name] : names<Runtime>()) {
      const Advice& found = advice(id, runtime);
      const std::string text = std::string(found.cause) + std::string(found.fix);
      CAPTURE(finding, name, text);
      CHECK((!found.cause.empty() && !found.fix.empty()));
      for (const KnownProgram& other : known_programs())
        if (other.runtime != runtime && (!other.commands.empty() || !other.banner.empty()))
          CHECK_FALSE(has(text, std::string(runtime_name(other.runtime))));
    }
  }
}

TEST_CASE("a program with no advice of its own gets that for its language") {
  CHECK(advice(FindingId::killed, Runtime::gunicorn).runtime == Runtime::gunicorn);
  CHECK(advice(FindingId::crashed, Runtime::gunicorn).runtime == Runtime::python);
  CHECK(advice(FindingId::crashed, Runtime::haproxy).runtime == Runtime::unknown);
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
