#include <fmt/format.h>

#include "report/digest.hpp"
#include "report/formats.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"

namespace stopdrill {
namespace {

struct Case {
  std::string name;
  Duration took{};
  std::string element;  ///< `failure`, `error`, `skipped`, or none for a pass.
  std::string type;
  std::string message;
  std::vector<std::string> lines;
};

struct Suite {
  std::string name;
  std::string verdict;
  Duration took{};
  std::vector<Case> cases;
  std::vector<std::string> out;
  std::vector<std::string> err;
};

void append(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

std::vector<std::string> lines_of(const Result& result, const Finding& finding) {
  std::vector<std::string> lines{title(finding) + ": " + finding.message};
  append(lines, account(result, finding));
  return lines;
}

Case case_of(const Result& result, const DrillRow& row) {
  Case test{.name = row.label, .took = row.took, .message = row.summary()};
  if (row.worst->mark == Mark::unproved) test.element = "skipped";
  // Under `expect` a fault may be what was asked for, so a case of its own carries the result.
  if (row.worst->mark != Mark::fail || result.scenario.expect) return test;
  test.element = "failure";
  for (const Finding& finding : result.findings) {
    if (std::ranges::count(finding.drills, row.worst->name) == 0) continue;
    if (test.type.empty()) test.type = name_of(finding.id);
    append(test.lines, lines_of(result, finding));
  }
  return test;
}

Suite suite_of(const Result& result) {
  Suite suite{result.scenario.name, name_of(result.verdict), result.took, {},
              {subject(result)},    last_lines(result)};
  for (const DrillRow& row : drill_rows(result)) {
    if (!confirms(*row.worst)) suite.cases.push_back(case_of(result, row));
    suite.out.push_back(fmt::format("{}: {}: {}", row.label, word_for(row.worst->mark), row.summary()));
  }
  for (const Finding& finding : result.findings) append(suite.out, lines_of(result, finding));
  append(suite.out, remarks(result));

  const bool failed = std::ranges::count(suite.cases, "failure", &Case::element) > 0;
  // An error and not a skip: dashboards show a skip as green.
  if (!result.error.empty())
    suite.cases.push_back({"run", {}, "error", "cannot-run", result.error, result.error_log});
  else if (result.final_verdict == Verdict::inconclusive)
    suite.cases.push_back({"verdict", {}, "error", "inconclusive", result.reason, remarks(result)});
  else if (result.final_verdict == Verdict::fail && !failed)
    suite.cases.push_back({result.scenario.expect ? "expect" : "verdict",
                           {},
                           "failure",
                           "fail",
                           gist(result),
                           remarks(result)});
  else if (result.scenario.expect)
    suite.cases.push_back({"expect"});
  return suite;
}

std::string text_of(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += xml_text(line) + "\n";
  return text;
}

double seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

/// The attributes and their order of elements are those that Ant's schema requires and Jenkins's allows.
std::string xml_of(const Suite& suite, std::size_t id, const Run& run) {
  const auto count = [&](const char* element) {
    return std::ranges::count(suite.cases, element, &Case::element);
  };
  const std::string name = xml_text(suite.name);
  std::string xml = fmt::format(
      R"(  <testsuite name="{}" package="stopdrill" id="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}" timestamp="{}" hostname="localhost">
    <properties><property name="verdict" value="{}"/></properties>
)",
      name, id, suite.cases.size(), count("failure"), count("error"), count("skipped"), seconds(suite.took),
      xml_text(run.started.substr(0, 19)), suite.verdict);
  for (const Case& test : suite.cases) {
    xml += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")", name, test.name,
                       seconds(test.took));
    if (test.element.empty())
      xml += "/>\n";
    else if (test.element == "skipped")
      xml += fmt::format("><skipped message=\"{}\"/></testcase>\n", xml_text(test.message));
    else
      xml += fmt::format(">\n      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n    </testcase>\n",
                         test.element, test.type, xml_text(test.message), text_of(test.lines));
  }
  return xml +
         fmt::format("    <system-out>{}</system-out>\n    <system-err>{}</system-err>\n  </testsuite>\n",
                     text_of(suite.out), text_of(suite.err));
}

}  // namespace

std::string junit_report(const Run& run) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  std::size_t id = 0;
  for (const Result& result : run.scenarios) xml += xml_of(suite_of(result), id++, run);
  if (run.interrupted) {
    const Case cut{"run", {}, "error", "interrupted", "Interrupted " + tally(run)};
    xml += xml_of({"stopdrill", name_of(run.verdict), run.took, {cut}}, id, run);
  }
  return xml + "</testsuites>\n";
}

}  // namespace stopdrill
