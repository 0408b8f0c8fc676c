#include "report/formats.hpp"

#include <nlohmann/json.hpp>

#include "report/layout.hpp"
#include "report/runs.hpp"
#include "report/scratch.hpp"
#include "support/needs.hpp"
#include "text/error.hpp"
#include "text/printable.hpp"

namespace stopdrill::test {
namespace {

std::string plain_report(const Run& run) { return terminal_report(run, false); }
std::string short_markdown(const Run& run) { return markdown_report(run, false); }

const std::pair<std::string, std::string (*)(const Run&)> formats[] = {{"txt", plain_report},
                                                                       {"json", json_report},
                                                                       {"xml", junit_report},
                                                                       {"md", short_markdown},
                                                                       {"html", html_report}};

}  // namespace

TEST_CASE("each format is as in its golden file") {
  const std::pair<std::string, Run> runs[] = {
      {"failure", run_of({abrupt()})}, {"gate", gate()}, {"comparison", comparison()}};
  for (const auto& [name, run] : runs)
    for (const auto& [extension, render] : formats)
      if (name == "failure" || extension == "txt" || extension == "md" ||
          (name == "gate" && extension == "xml"))
        check_golden(std::string("tests/report/golden/").append(name).append(".").append(extension),
                     render(run));
}

TEST_CASE("a report read back renders the same") {
  for (const Run& run : {gate(), comparison(), hostile()}) {
    const Run read = read_json_report(json_report(run));
    for (const auto& [extension, render] : formats) CHECK(render(read) == render(run));
  }
}

TEST_CASE("JSON has the fixed fields") {
  const auto scenario = nlohmann::json::parse(json_report(run_of({abrupt()})))["scenarios"][0];
  CHECK(scenario["name"] == "abrupt");
  CHECK(scenario["findings"][0]["drills"][0] == "handler");
  const auto& drill = scenario["drills"][0];
  CHECK(drill["signal"] == "TERM");
  CHECK(drill["in_flight"] == 3);
  CHECK(drill["outcomes"] == nlohmann::json{{"empty-reply", 3}});
  CHECK(drill["exit"].at("code").is_null());
  CHECK(drill["exit"]["after_ms"] == 1.2);
  CHECK(drill["exit"]["killed"] == false);
  CHECK(drill["requests"][0]["status"] == 0);
}

TEST_CASE("a report of format 1 still opens") {
  const Run run = read_json_report(contents_of(SOURCE_DIR "/tests/data/format-1/run.json"));
  CHECK(plain_report(run) == plain_report(run_of({abrupt()})));
}

TEST_CASE("missing fields read as defaults, and every format copes") {
  const Run run = read_json_report(
      R"({"schema": 1, "comparison": true, "new": 1, "scenarios": [{"name": "api", "drills": [{}], "findings": [{"witness": 7}]}]})");
  CHECK(run.scenarios.at(0).scenario.concurrency == 8);
  for (const auto& [extension, render] : formats) CHECK(has(render(run), "api"));
}

TEST_CASE("what is not our report is refused") {
  const auto [text, why] = GENERATE(table<std::string, std::string>({
      {"", "not a report"},
      {"[1]", "not a report"},
      {R"({"schema": 1, "scenarios": 3})", "not a report"},
      {R"({"schema": 1, "scenarios": [], "verdict": "maybe"})", "unknown name, \"maybe\""},
      {R"({"schema": 2, "scenarios": []})", "upgrade"},
  }));
  CHECK_THROWS_MATCHES(
      read_json_report(text), Error,
      Catch::Matchers::Predicate<Error>([why = why](const Error& error) { return has(error.what(), why); }));
}

TEST_CASE("hostile text is inert") {
  NEEDS("xmllint");
  Run run = hostile();
  run.comparison = GENERATE(false, true);
  for (const auto& [extension, render] : formats) {
    std::istringstream lines(render(run));
    for (std::string line; std::getline(lines, line);) REQUIRE(printable(line) == line);
  }
  CHECK_FALSE(has(html_report(run), "<script"));
  CHECK(Scratch().run(junit_report(run), "xmllint --noout file").empty());

  std::istringstream markdown(markdown_report(run, true));
  std::string fence;
  for (std::string line; std::getline(markdown, line);) {
    if (fence.empty() && line.starts_with("```"))
      fence = line.substr(0, line.rfind('`') + 1);
    else if (!fence.empty() && line.starts_with(fence))
      fence.clear();
    else if (fence.empty())
      for (const char* live : {"<script", "[a](b)", " | @", "@you"}) CHECK_FALSE(has(line, live));
  }
  CHECK(fence.empty());
}

TEST_CASE("the terminal report fits 80 columns, and colour changes nothing else") {
  Run long_names = comparison();
  long_names.scenarios[0].scenario.name = "node --enable-source-maps dist/server.js --config production.json";
  for (const Run& run : {gate(), long_names}) {
    std::istringstream plain(terminal_report(run, true)),
        coloured(terminal_report(run, true, {.colour = true}));
    CHECK(has(coloured.str(), "\x1b[3"));
    for (std::string line, other; std::getline(plain, line) && std::getline(coloured, other);) {
      CHECK(width_of(line) <= 80);
      CHECK(printable(other) == line);
    }
  }
}

TEST_CASE("an interrupted run is never green") {
  Run run = run_of({drain()});
  run.interrupted = Signal::interrupt;
  CHECK(has(plain_report(run), "INTERRUPTED by SIGINT"));
  CHECK(has(junit_report(run), "<error type=\"interrupted\""));
}

TEST_CASE("a fault in some repeats is one line that says how often") {
  Run run = run_of({comparison().scenarios[0]});
  run.scenarios[0].drills[2].mark = Mark::ok;
  run.scenarios[0].findings[0].repeats = 2;
  CHECK(has(plain_report(run), "(curl 52) (in 2 of 3 repeats)"));
  CHECK(has(plain_report(run), "It showed in 2 of 3 repeats."));
}

TEST_CASE("the page for 10,000 requests stays small") {
  const std::string html = html_report(run_of({abrupt(10'000)}));
  CHECK(html.size() < 300'000);
  CHECK(std::ranges::count(html, '<') < 500);
  CHECK(std::ranges::count(html, 'M') >= 10'000);
}

}  // namespace stopdrill::test
