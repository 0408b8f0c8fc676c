#include "report/formats.hpp"

#include <nlohmann/json.hpp>

#include "report/layout.hpp"
#include "report/masking/secrets.hpp"
#include "report/phrases.hpp"
#include "report/rerun.hpp"
#include "report/runs.hpp"
#include "report/scratch.hpp"
#include "report/selection.hpp"
#include "scenario/choice.hpp"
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

TEST_CASE("a pass is a few lines, and --verbose adds the drills and each excuse") {
  Run run = run_of({drain()});
  JudgedDrill& handler = run.scenarios[0].drills[0];
  handler.requests.back().excuse = Excuse::refused;
  handler.events.push_back({handler.events.back().at, EventKind::dependency_closed});
  check_golden("tests/report/golden/pass.txt", plain_report(run));
  for (const std::string& detail :
       {terminal_report(run, true), markdown_report(run, true), html_report(run)}) {
    for (const char* part : {"all completed", "requests in their handlers", "excused: turned away"})
      CHECK(has(detail, part));
    CHECK_FALSE(has(detail, "✗"));
  }
}

TEST_CASE("a pass names the situations for which it has no proof") {
  Run run = run_of({drain()});
  JudgedDrill& upload = run.scenarios[0].drills.emplace_back();
  upload.name = DrillName::upload;
  upload.setup_failure = "too quick";
  CHECK(has(plain_report(run), "No proof for: requests with half of the body sent (too quick)."));
}

TEST_CASE("the attempts of a drill are one row, which shows the one that says most") {
  using enum Mark;
  const auto [marks, shown] = GENERATE(table<std::vector<Mark>, int>({{{unproved, unproved, unproved}, 2},
                                                                      {{unproved, ok, unproved}, 1},
                                                                      {{warn, ok}, 0},
                                                                      {{ok, fail}, 1}}));
  Result result;
  for (const Mark mark : marks) {
    const int attempt = static_cast<int>(result.drills.size());
    result.drills.push_back({{{.name = DrillName::frozen, .attempt = attempt}}, mark});
  }
  const std::vector<DrillRow> rows = drill_rows(result);
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].drill->attempt == shown);
}

TEST_CASE("every drill has an explanation") {
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<DrillName>>(
      [](auto drill) { CHECK_FALSE(explanation_of({drill.value}).empty()); });
}

TEST_CASE("every report gives the command that was typed, for each scenario and for all") {
  Run run = gate();
  run.folder = "/ci";
  run.files = {"/ci/all"};
  run.arguments = {"--header", "Key: [secret:KEY]!"};
  run.scenarios[2].scenario.file = "/ci/all/surprise.yaml";
  CHECK(rerun_command(run, nullptr) ==
        "  # First set what this report masks: KEY\n"
        R"(  stopdrill run --verbose ./all --header "Key: ${KEY}"'!'"")"
        "\n");
  for (const auto render : {plain_report, junit_report, short_markdown, html_report})
    CHECK(has(render(run), "stopdrill run --verbose ./all/surprise.yaml --header"));
  run.comparison = true;
  CHECK(has(plain_report(run), "stopdrill compare --verbose ./all --header"));
}

TEST_CASE("no secret is left in the typed arguments, even if no scenario has it") {
  const Words typed =
      GENERATE(Words{"--env", "DB_PASSWORD=qzq"}, Words{"--env", "DB_PASSWORD=one qzq&qzq"},
               Words{"--env", "BILLING=0123456789abcdef0123456789abcdef"}, Words{"--header", "X-Pin:qzq"},
               Words{"--data", R"({"password": "qzq"})"}, Words{"--command", R"(app --token one\ qzq)"},
               Words{"--command", R"(app --token 'one'\''qzq')"});
  const Scenario scenario{.target = {.command = {"app", "--token", "one qzq", "--token", "one'qzq"}}};
  const char* environment[] = {nullptr};
  Run run{.arguments = typed};
  Secrets({&scenario, typed[0] == "--command" ? 1U : 0U}, environment).mask(run);
  CAPTURE(run.arguments);
  CHECK_FALSE(has(json_report(run), "qzq"));
  CHECK_FALSE(has(json_report(run), "abcdef"));
}

TEST_CASE("the target's own arguments are repeated as they were typed") {
  Run run = run_of({abrupt()});
  run.folder = "/ci";
  run.arguments = {"--", "app", "--data", "\x01", "--token", "hunter2hunter2"};
  const char* environment[] = {"OPTIONS=--token hunter2hunter2", nullptr};
  Secrets({}, environment).mask(run);
  CHECK(rerun_command(run, run.scenarios.data()) ==
        "  # First set what this report masks: OPTIONS\n"
        "  stopdrill run --verbose -- app --data \"$(printf '\\001')\" $OPTIONS\n");
}

TEST_CASE("the typed arguments lose their secrets and a large body") {
  Run run{.arguments = {"--env", "TOKEN=replaced-later", "--data", std::string(20'000, 'x'), "--", "app"}};
  const char* environment[] = {nullptr};
  Secrets({}, environment).mask(run);
  CHECK(run.arguments == std::vector<std::string>{"--env", "TOKEN=[secret:TOKEN]", "--data",
                                                  "@[secret:BODY_FILE]", "--", "app"});
}

TEST_CASE("only paths in the run's folder on this machine are made relative") {
  const Run run{.folder = "/app"};
  Scenario scenario{.target = {.command = {"/app/x", "--dir=/app", "/apple", "/a/app", "/app/a:/app/b"},
                               .cwd = "/app/api",
                               .volumes = {"/app:/app"}},
                    .requests = {{.path = "/app/health"}}};
  const Scenario moved = with_relative_paths(scenario, run, "HERE");
  CHECK(moved.target.command ==
        std::vector<std::string>{"HERE/x", "--dir=HERE", "/apple", "/a/app", "HERE/a:HERE/b"});
  CHECK(moved.target.cwd == "./api");
  CHECK(moved.target.volumes[0] == ".:/app");
  CHECK(moved.request().path == "/app/health");
  scenario.target.image = "api";
  CHECK(with_relative_paths(scenario, run, "HERE").target.command == scenario.target.command);
}

TEST_CASE("the page for 10,000 requests stays small") {
  const std::string html = html_report(run_of({abrupt(10'000)}));
  CHECK(html.size() < 300'000);
  CHECK(std::ranges::count(html, '<') < 500);
  CHECK(std::ranges::count(html, 'M') >= 10'000);
}

}  // namespace stopdrill::test
