#include <fmt/format.h>

#include "report/formats.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"
#include "report/rerun.hpp"
#include "report/selection.hpp"

namespace stopdrill {
namespace {

/// The names are those of JUnit's elements. A case that passed has none.
BOOST_DEFINE_ENUM_CLASS(CaseResult, passed, failure, error, skipped)

struct Case {
  std::string name;
  CaseResult result = CaseResult::passed;
  std::string type;
  std::string message;
  std::vector<std::string> lines;
  Duration took{};
};

struct Suite {
  std::string name;
  Verdict verdict{};
  Duration took{};
  std::vector<Case> cases;
  std::vector<std::string> out;
  std::vector<std::string> err;
  std::string rerun;
};

void add_finding(std::vector<std::string>& lines, const Result& result, const Finding& finding) {
  lines.push_back(title(finding) + ": " + finding.message);
  std::ranges::copy(details_of(result, finding), std::back_inserter(lines));
}

Case case_of(const Result& result, const DrillRow& row) {
  Case test{.name = row.label, .message = row.summary, .took = row.took};
  if (row.drill->mark == Mark::unproved) test.result = CaseResult::skipped;
  // With `expect`, a fault may be what the user asked for, so a separate case gives the result.
  if (row.drill->mark != Mark::fail || result.scenario.expect) return test;
  test.result = CaseResult::failure;
  for (const Finding& finding : result.findings) {
    if (std::ranges::count(finding.drills, row.drill->name) == 0) continue;
    if (test.type.empty()) test.type = name_of(finding.id);
    add_finding(test.lines, result, finding);
  }
  return test;
}

Suite suite_of(const Run& run, const Result& result) {
  using enum CaseResult;
  Suite suite{result.scenario.name,
              result.verdict,
              result.took,
              {},
              {what_was_tested(result)},
              last_lines(result),
              "\nRun it again:\n" + rerun_command(run, &result)};
  const std::vector<std::string> remarks = remarks_on(result);
  for (const Finding& finding : result.findings) add_finding(suite.out, result, finding);
  std::ranges::copy(remarks, std::back_inserter(suite.out));
  for (const DrillRow& row : drill_rows(result)) {
    if (!is_confirmation(*row.drill)) suite.cases.push_back(case_of(result, row));
    suite.out.push_back(fmt::format("{}: {}. With {}: {}", row.label, look_of(row.drill->mark).word,
                                    explanation_of(*row.drill), row.summary));
  }

  const bool failed = std::ranges::count(suite.cases, failure, &Case::result) > 0;
  // An error and not a skip, because dashboards show a skip as green.
  if (!result.error.empty())
    suite.cases.push_back({"run", error, "cannot-run", result.error, result.error_log});
  else if (result.final_verdict == Verdict::inconclusive)
    suite.cases.push_back({"verdict", error, "inconclusive", result.reason, remarks});
  else if (result.final_verdict == Verdict::fail && !failed)
    suite.cases.push_back(
        {result.scenario.expect ? "expect" : "verdict", failure, "fail", short_result(result), remarks});
  else if (result.scenario.expect)
    suite.cases.push_back({"expect"});
  return suite;
}

double seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

/// The attributes, and the order of the elements, are those that Ant's schema requires and Jenkins's allows.
std::string xml_of(const Suite& suite, std::size_t id, const Run& run) {
  using enum CaseResult;
  const auto count = [&](CaseResult result) {
    return std::ranges::count(suite.cases, result, &Case::result);
  };
  const std::string name = xml_text(suite.name);
  std::string xml = fmt::format(
      R"(  <testsuite name="{}" package="stopdrill" id="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}" timestamp="{}" hostname="localhost">
    <properties><property name="verdict" value="{}"/></properties>
)",
      name, id, suite.cases.size(), count(failure), count(error), count(skipped), seconds(suite.took),
      xml_text(run.started.substr(0, 19)), name_of(suite.verdict));
  for (const Case& test : suite.cases) {
    xml += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")", name, test.name,
                       seconds(test.took));
    if (test.result == passed)
      xml += "/>\n";
    else if (test.result == skipped)
      xml += fmt::format("><skipped message=\"{}\"/></testcase>\n", xml_text(test.message));
    else
      xml += fmt::format(">\n      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n    </testcase>\n",
                         name_of(test.result), test.type, xml_text(test.message),
                         escaped_lines(test.lines, xml_text) + xml_block(suite.rerun));
  }
  return xml +
         fmt::format("    <system-out>{}</system-out>\n    <system-err>{}</system-err>\n  </testsuite>\n",
                     escaped_lines(suite.out, xml_text) + xml_block(suite.rerun),
                     escaped_lines(suite.err, xml_text));
}

}  // namespace

std::string junit_report(const Run& run) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  std::size_t id = 0;
  for (const Result& result : run.scenarios) xml += xml_of(suite_of(run, result), id++, run);
  if (run.interrupted) {
    const Case cut{"run", CaseResult::error, "interrupted", "Interrupted " + totals(run)};
    xml += xml_of({"stopdrill", run.verdict, run.took, {cut}}, id, run);
  }
  return xml + "</testsuites>\n";
}

}  // namespace stopdrill
