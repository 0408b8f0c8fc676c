#include "advice/catalogue.hpp"

#include <set>
#include <sstream>

#include "advice/pages.hpp"
#include "advice/text_file.hpp"
#include "judge/causes.hpp"
#include "report/golden.hpp"

namespace stopdrill::test {

TEST_CASE("a text file has keys, continued lines, comments and sections") {
  const TextFile file = parse_text_file(
      "a.txt", "# Note: no.\nfix: One: two\n   three.\n\n[go node] A\n    b.\n  fix: x\n[ruby] fix: y\n");
  CHECK(file.top.values.size() == 1);
  CHECK(file.top.get("fix") == "One: two three.");
  REQUIRE(file.sections.size() == 2);
  CHECK(file.sections[0].names == std::vector<std::string>{"go", "node"});
  CHECK(file.sections[0].get("cause") == "A b.");
  CHECK(file.sections[0].get("fix") == "x");
  CHECK(file.sections[1].get("cause").empty());
  CHECK(file.sections[1].get("fix") == "y");
}

TEST_CASE("a mistake in a text file is reported with its line") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"fix: a\nnot indented: b", "advice/a.txt:2: expected `key: text` or `[name] text`"},
      {"fix: a\n\n  after a blank line", "advice/a.txt:3: expected `key: text` or `[name] text`"},
      {"fix:", "advice/a.txt:1: expected `key: text` or `[name] text`"},
      {"fix: a\nfix: b", "advice/a.txt:2: `fix` is given twice"},
      {"[go] A.\n[node go] B.", "advice/a.txt:2: `go` has a section already"},
      {"[] A.", "advice/a.txt:1: the section has no name"},
  }));
  CHECK_THROWS_WITH(parse_text_file("a.txt", text), message);
}

TEST_CASE("a missing file, a missing key and an unknown word are errors") {
  const TextSection section = parse_text_file("a.txt", "\n[og] fxi: no").sections.at(0);
  CHECK_THROWS_WITH(section.require("fix"), "advice/a.txt:2: `fix` is missing");
  CHECK_THROWS_WITH(section.allow_only({"fix"}), "advice/a.txt:2: unknown key `fxi`");
  CHECK_THROWS_WITH(section.is_set("fxi"), "advice/a.txt:2: `fxi` can only be `yes`");
  CHECK_THROWS_WITH(section.to<Runtime>("og"), "advice/a.txt:2: unknown name `og`");
  CHECK_THROWS_WITH(read_text_file("a.txt"), "this build lacks the file advice/a.txt");
}

TEST_CASE("every finding has advice for every runtime, and it names no other program") {
  CHECK(embedded_files_in("findings/").size() == names<FindingId>().size());
  for (const auto& [id, finding] : names<FindingId>()) {
    CHECK_FALSE(has(entry(id).meaning + entry(id).explanation, "{"));
    for (const auto& [runtime, name] : names<Runtime>()) {
      const Advice& found = advice(id, runtime);
      const std::string text = found.cause + found.fix;
      CAPTURE(finding, name, text);
      CHECK((!found.cause.empty() && !found.fix.empty()));
      CHECK_FALSE(has(text, "{"));
      for (const KnownProgram& other : known_programs())
        if (other.runtime != runtime && (!other.commands.empty() || !other.banner.empty()))
          CHECK_FALSE(has(text, runtime_name(other.runtime)));
    }
  }
}

TEST_CASE("a program with no advice of its own gets that for its language") {
  CHECK(advice(FindingId::killed, Runtime::gunicorn).runtime == Runtime::gunicorn);
  CHECK(advice(FindingId::crashed, Runtime::gunicorn).runtime == Runtime::python);
  CHECK(advice(FindingId::crashed, Runtime::haproxy).runtime == Runtime::unknown);
}

TEST_CASE("each program that stops at once on a signal says what to use instead") {
  for (const KnownProgram& program : known_programs()) {
    CAPTURE(name_of(program.runtime));
    CHECK(program.fast_signals.empty() != program.fixes.contains("graceful-stop"));
    for (const auto& [key, fix] : program.fixes) CHECK_FALSE(has(fix, "{"));
  }
}

TEST_CASE("the rules name exactly the causes that have a text") {
  // In the rules, a cause's name is the only string that has a hyphen and no space or slash.
  std::set<std::string> used;
  for (const std::string file : {"causes", "causes_signal", "causes_exit", "causes_loss"}) {
    std::istringstream source(contents_of(SOURCE_DIR "/harness/judge/" + file + ".cpp"));
    for (std::string code, text; std::getline(source, code, '"') && std::getline(source, text, '"');) {
      const bool is_figure = file == "causes" && code.ends_with("  {");
      if (has(text, "-") && text.find_first_of(" /") == text.npos && !is_figure) used.insert(text);
    }
  }
  std::set<std::string> written;
  for (const auto& [name, text] : cause_texts()) written.insert(name);
  CHECK(used == written);
}

TEST_CASE("every placeholder in a cause is filled, and every key of a program exists") {
  Result result;
  result.drills.emplace_back();
  for (const auto& [name, text] : cause_texts()) {
    Finding finding;
    write_cause(FindingFacts(result, finding), {name}, finding);
    CAPTURE(name, finding.cause, finding.fix);
    CHECK_FALSE(has(finding.cause + finding.fix, "{"));
    const std::string key = text.program_fix;
    const auto has_key = [&](const KnownProgram& program) { return program.fixes.contains(key); };
    CHECK((key.empty() || std::ranges::any_of(known_programs(), has_key)));
  }
}

TEST_CASE("a code leads to its finding and to complete servers") {
  const Page page = topic_page("137");
  CHECK(page.at(0).text == "Exit code 137");
  CHECK(page.at(2).text == "killed");
  CHECK(page.back().text == contents_of(SOURCE_DIR "/scenarios/fixes/server.py"));
  CHECK_THROWS_AS(topic_page("404"), Error);
}

}  // namespace stopdrill::test
