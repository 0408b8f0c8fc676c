#include "judge/catalogue_pages.hpp"

#include <fmt/format.h>

#include "history/runtime_name.hpp"
#include "judge/catalogue_entries.hpp"
#include "scenario/choice.hpp"

namespace stopdrill {
namespace {

using enum Block::Kind;

struct Server {
  Runtime runtime;
  const char* language;
  const char* code;
};

constexpr Server servers[] = {
    {
        Runtime::go,
        "go",
#include "fixes/server.go.inc"
    },
    {
        Runtime::node,
        "js",
#include "fixes/server.js.inc"
    },
    {
        Runtime::python,
        "python",
#include "fixes/server.py.inc"
    },
};

/// The findings whose fix those servers show.
constexpr FindingId cured[] = {
    FindingId::dropped,   FindingId::truncated,       FindingId::wrong_response,
    FindingId::killed,    FindingId::crashed,         FindingId::refused_while_routed,
    FindingId::slow_exit, FindingId::no_close_notice, FindingId::stays_ready};

void add_finding(Page& page, FindingId id) {
  const Entry& finding = entry(id);
  page.push_back({heading, name_of(id)});
  page.push_back({paragraph, fmt::format("{} Severity: {}.", finding.meaning, name_of(finding.severity))});
  page.push_back({paragraph, std::string(finding.mechanism)});
  for (const Advice& each : finding.advice) {
    const bool own_cause = each.runtime == Runtime::unknown || each.cause != finding.advice.front().cause;
    page.push_back({item, own_cause ? fmt::format("{} Fix: {}", each.cause, each.fix) : std::string(each.fix),
                    std::string(runtime_name(each.runtime))});
  }
}

void add_symptom(Page& page, const Symptom& symptom) {
  page.push_back({heading, std::string(symptom.title)});
  page.push_back({paragraph, fmt::format("{} See `{}`.", symptom.meaning, name_of(symptom.finding))});
}

void add_servers(Page& page) {
  for (const Server& server : servers) {
    page.push_back({heading, fmt::format("A whole server that drains: {}", runtime_name(server.runtime))});
    page.push_back({code, server.code, server.language});
  }
}

}  // namespace

Page index_page() {
  Page page;
  for (const Severity severity : {Severity::error, Severity::warning}) {
    page.push_back({heading, severity == Severity::error ? "Errors" : "Warnings"});
    for (const auto& [id, name] : names<FindingId>())
      if (entry(id).severity == severity) page.push_back({item, std::string(entry(id).meaning), name});
  }
  page.push_back({heading, "Symptoms"});
  for (const Symptom& symptom : symptoms())
    page.push_back({item, std::string(symptom.title), std::string(symptom.number)});
  page.push_back({paragraph, "For causes and fixes: `stopdrill explain dropped`, `stopdrill explain 502`."});
  return page;
}

Page topic_page(const std::string& topic) {
  Words topics = words_of<FindingId>();
  const std::size_t findings = topics.size();
  for (const Symptom& symptom : symptoms()) topics.emplace_back(symptom.number);
  const std::size_t index = choose(topic, topics, "topic");

  Page page;
  if (index >= findings) add_symptom(page, symptoms()[index - findings]);
  const FindingId id =
      index < findings ? static_cast<FindingId>(index) : symptoms()[index - findings].finding;
  add_finding(page, id);
  if (std::ranges::count(cured, id) > 0) add_servers(page);
  return page;
}

std::string findings_manual() {
  std::string text = R"(# Findings

<!-- Made from harness/judge/catalogue_*.cpp. To renew it, run the tests with UPDATE_GOLDEN=1. -->

`stopdrill explain ID` prints the same text. Errors fail a run. `--strict` makes warnings fail too, and
`--allow ID` makes one finding a warning. After the findings come the codes that lead to them, and whole
servers in Go, Node and Python.

A report names a cause only when the drills show it. Otherwise it says that the cause is not established, and
lists the candidates from this page. stopdrill knows a program by its command or by its first log lines, and
gives the advice for that program, or else for its language.

| finding | severity | meaning |
|---|---|---|
)";
  Page page;
  for (const auto& [id, name] : names<FindingId>()) {
    text +=
        fmt::format("| [`{0}`](#{0}) | {1} | {2} |\n", name, name_of(entry(id).severity), entry(id).meaning);
    add_finding(page, id);
  }
  for (const Symptom& symptom : symptoms()) add_symptom(page, symptom);
  add_servers(page);

  Block::Kind last = heading;
  for (const auto& [kind, words, label] : page) {
    if (std::exchange(last, kind) != item || kind != item) text += '\n';
    if (kind == heading) text += "## ";
    if (kind == item) text += fmt::format("- **{}:** ", label);
    text += kind == code ? fmt::format("```{}\n{}```\n", label, words) : words + '\n';
  }
  return text;
}

}  // namespace stopdrill
