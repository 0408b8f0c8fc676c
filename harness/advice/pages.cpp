#include "advice/pages.hpp"

#include <fmt/format.h>

#include "advice/catalogue.hpp"
#include "advice/text_file.hpp"
#include "scenario/choice.hpp"

namespace stopdrill {
namespace {

using enum PageBlock::Kind;

/// The numbers that people see in a failed deploy: curl codes, HTTP statuses and exit codes.
std::vector<TextSection> read_symptoms() { return read_text_file("symptoms.txt").sections; }

FindingId finding_of(const TextSection& symptom) { return symptom.to<FindingId>(symptom.require("finding")); }

void add_finding(Page& page, FindingId id) {
  const FindingEntry& finding = entry(id);
  page.push_back({heading, name_of(id)});
  page.push_back({paragraph, fmt::format("{} Severity: {}.", finding.meaning, name_of(finding.severity))});
  page.push_back({paragraph, finding.explanation});
  for (const auto& [runtime, each] : finding.advice) {
    const bool has_own_cause =
        runtime == Runtime::unknown || each.cause != advice(id, Runtime::unknown).cause;
    page.push_back({item, has_own_cause ? fmt::format("{} Fix: {}", each.cause, each.fix) : each.fix,
                    runtime_name(runtime)});
  }
}

void add_symptom(Page& page, const TextSection& symptom) {
  page.push_back({heading, symptom.require("title")});
  page.push_back(
      {paragraph, fmt::format("{} See `{}`.", symptom.require("meaning"), name_of(finding_of(symptom)))});
}

void add_servers(Page& page) {
  const auto add = [&](Runtime runtime, const char* markdown_language, const char* path) {
    page.push_back({heading, "A complete server that drains: " + runtime_name(runtime)});
    page.push_back({code, std::string(embedded_file(path)), markdown_language});
  };
  add(Runtime::go, "go", "fixes/server.go");
  add(Runtime::node, "js", "fixes/server.js");
  add(Runtime::python, "python", "fixes/server.py");
}

}  // namespace

Page index_page() {
  Page page;
  for (const Severity severity : {Severity::error, Severity::warning}) {
    page.push_back({heading, severity == Severity::error ? "Errors" : "Warnings"});
    for (const auto& [id, name] : names<FindingId>())
      if (entry(id).severity == severity) page.push_back({item, entry(id).meaning, name});
  }
  page.push_back({heading, "Symptoms"});
  for (const TextSection& symptom : read_symptoms())
    page.push_back({item, symptom.require("title"), symptom.names[0]});
  page.push_back({paragraph, "For causes and fixes: `stopdrill explain dropped`, `stopdrill explain 502`."});
  return page;
}

Page topic_page(const std::string& topic) {
  const std::vector<TextSection> symptoms = read_symptoms();
  Words topics = words_of<FindingId>();
  const std::size_t findings = topics.size();
  for (const TextSection& symptom : symptoms) topics.push_back(symptom.names[0]);
  const std::size_t index = choose(topic, topics, "topic");

  Page page;
  if (index >= findings) add_symptom(page, symptoms[index - findings]);
  const FindingId id =
      index < findings ? static_cast<FindingId>(index) : finding_of(symptoms[index - findings]);
  add_finding(page, id);
  if (entry(id).shows_servers) add_servers(page);
  return page;
}

Page full_page() {
  Page page;
  for (const auto& [id, name] : names<FindingId>()) add_finding(page, id);
  for (const TextSection& symptom : read_symptoms()) add_symptom(page, symptom);
  add_servers(page);
  return page;
}

}  // namespace stopdrill
