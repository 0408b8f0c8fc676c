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
using enum CaseResult;

struct Case {
  std::string name;
  CaseResult result = passed;
  std::string type;
  std::string message;
  std::vector<std::string> lines;
  Duration took{};
};

void add_finding(std::vector<std::string>& lines, const Result& result, const Finding& finding) {
  lines.push_back(title(finding) + ": " + finding.message);
  std::ranges::copy(details_of(result, finding), std::back_inserter(lines));
}

Case case_of(const Result& result, const DrillRow& row) {
  Case test{.name = row.label, .message = row.summary, .took = row.took};
  if (row.drill->mark == Mark::unproved) test.result = skipped;
  // With `expect`, a fault may be what the user asked for, so a separate case gives the result.
  if (row.drill->mark != Mark::fail || result.scenario.expect) return test;
  test.result = failure;
  for (const Finding& finding : result.findings) {
    if (std::ranges::count(finding.drills, row.drill->name) == 0) continue;
    if (test.type.empty()) test.type = name_of(finding.id);
    add_finding(test.lines, result, finding);
  }
  return test;
}

std::vector<std::string> output_of(const Result& result) {
  std::vector<std::string> lines{what_was_tested(result)};
  for (const Finding& finding : result.findings) add_finding(lines, result, finding);
  std::ranges::copy(remarks_on(result), std::back_inserter(lines));
  for (const DrillRow& row : drill_rows(result))
    lines.push_back(fmt::format("{}: {}. With {}: {}", row.label, look_of(row.drill->mark).word,
                                explanation_of(*row.drill), row.summary));
  return lines;
}

std::vector<Case> cases_of(const Result& result) {
  std::vector<Case> cases;
  for (const DrillRow& row : drill_rows(result))
    if (!is_confirmation(*row.drill)) cases.push_back(case_of(result, row));

  const bool failed = std::ranges::count(cases, failure, &Case::result) > 0;
  // An error and not a skip, because dashboards show a skip as green.
  if (!result.error.empty())
    cases.push_back({"run", error, "cannot-run", result.error, result.error_log});
  else if (result.final_verdict == Verdict::inconclusive)
    cases.push_back({"verdict", error, "inconclusive", result.reason, remarks_on(result)});
  else if (result.final_verdict == Verdict::fail && !failed)
    cases.push_back({result.scenario.expect ? "expect" : "verdict", failure, "fail", short_result(result),
                     remarks_on(result)});
  else if (result.scenario.expect)
    cases.push_back({"expect"});
  return cases;
}

double seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

/// The attributes, and the order of the elements, are those that Ant's schema requires and Jenkins's allows.
std::string suite_xml(const Run& run, std::size_t id, const Result& result, const std::vector<Case>& cases,
                      const std::vector<std::string>& output, const std::string& rerun) {
  const auto count = [&](CaseResult kind) { return std::ranges::count(cases, kind, &Case::result); };
  const std::string name = xml_text(result.scenario.name);
  std::string xml = fmt::format(
      R"(  <testsuite name="{}" package="stopdrill" id="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}" timestamp="{}" hostname="localhost">
    <properties><property name="verdict" value="{}"/></properties>
)",
      name, id, cases.size(), count(failure), count(error), count(skipped), seconds(result.took),
      xml_text(run.started.substr(0, 19)), name_of(result.verdict));
  for (const Case& test : cases) {
    xml += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")", name, test.name,
                       seconds(test.took));
    if (test.result == passed)
      xml += "/>\n";
    else if (test.result == skipped)
      xml += fmt::format("><skipped message=\"{}\"/></testcase>\n", xml_text(test.message));
    else
      xml += fmt::format(">\n      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n    </testcase>\n",
                         name_of(test.result), test.type, xml_text(test.message),
                         escaped_lines(test.lines, xml_text) + xml_block(rerun));
  }
  return xml +
         fmt::format("    <system-out>{}</system-out>\n    <system-err>{}</system-err>\n  </testsuite>\n",
                     escaped_lines(output, xml_text) + xml_block(rerun),
                     escaped_lines(last_lines(result), xml_text));
}

}  // namespace

std::string junit_report(const Run& run) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  std::size_t id = 0;
  for (const Result& result : run.scenarios)
    xml += suite_xml(run, id++, result, cases_of(result), output_of(result),
                     "\nRun it again:\n" + rerun_command(run, &result));
  if (run.interrupted) {
    const Case cut{"run", error, "interrupted", "Interrupted " + totals(run)};
    xml += suite_xml(run, id, {.scenario = {.name = "stopdrill"}, .took = run.took, .verdict = run.verdict},
                     {cut}, {}, "");
  }
  return xml + "</testsuites>\n";
}

}  // namespace stopdrill
