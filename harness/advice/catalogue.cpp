#include "advice/catalogue.hpp"

#include <filesystem>
#include <mutex>

#include "advice/text_file.hpp"

namespace stopdrill {
namespace {

Advice read_advice(const TextSection& section, Runtime runtime) {
  section.allow_only({"cause", "fix"});
  return {runtime, section.get("cause"), section.require("fix")};
}

FindingEntry read_finding(FindingId id) {
  const TextFile file = read_text_file("findings/" + name_of(id) + ".txt");
  const TextSection& top = file.top;
  top.allow_only({"severity", "meaning", "explanation", "cause", "fix", "cause-is-certain", "shows-servers"});
  FindingEntry finding{.meaning = top.require("meaning"),
                       .explanation = top.require("explanation"),
                       .cause_is_certain = top.is_set("cause-is-certain"),
                       .shows_servers = top.is_set("shows-servers")};
  if (top.values.contains("severity")) finding.severity = top.to<Severity>(top.get("severity"));
  const auto add = [&](Advice advice) {
    if (advice.cause.empty()) advice.cause = top.require("cause");
    if (!finding.advice.emplace(advice.runtime, advice).second)
      throw top.error("`" + name_of(advice.runtime) + "` has advice on this finding twice");
  };
  add({.fix = top.require("fix")});
  for (const TextSection& section : file.sections)
    for (const std::string& name : section.names) add(read_advice(section, section.to<Runtime>(name)));
  for (const KnownProgram& program : known_programs())
    if (program.advice.contains(id)) add(program.advice.at(id));
  return finding;
}

KnownProgram read_program(std::string_view path) {
  TextFile file = read_text_file(path);
  TextSection& top = file.top;
  KnownProgram program{.runtime = top.to<Runtime>(std::filesystem::path(path).stem())};
  for (const char* key : {"graceful-stop", "deadline", "streams", "reload", "unflushed"})
    program.fixes.insert(top.values.extract(key));
  top.allow_only({"language", "commands", "banner", "fast-signals", "restarts-on"});

  const auto to_signal = [&](const std::string& word) {
    if (const auto signal = parse_signal(word)) return *signal;
    throw top.error("unknown signal `" + word + "`");
  };
  if (top.values.contains("language")) program.language = top.to<Runtime>(top.get("language"));
  program.commands = top.words("commands");
  program.banner = top.get("banner");
  for (const std::string& word : top.words("fast-signals")) program.fast_signals.push_back(to_signal(word));
  if (top.values.contains("restarts-on")) program.restarts_on = to_signal(top.get("restarts-on"));
  for (const TextSection& section : file.sections)
    for (const std::string& name : section.names)
      program.advice.emplace(section.to<FindingId>(name), read_advice(section, program.runtime));
  return program;
}

CauseText read_cause(const TextSection& section) {
  section.allow_only({"cause", "fix", "fix-like", "program-fix"});
  CauseText text{
      .cause = section.get("cause"), .fix = section.get("fix"), .program_fix = section.get("program-fix")};
  const auto like = section.words("fix-like");
  if (!like.empty()) text.fix_like = section.to<FindingId>(like[0]);
  if (like.size() > 1) text.fix_runtime = section.to<Runtime>(like[1]);
  return text;
}

}  // namespace

const FindingEntry& entry(FindingId id) {
  static std::mutex mutex;
  static std::map<FindingId, FindingEntry> entries;
  const std::lock_guard lock(mutex);
  if (!entries.contains(id)) entries.emplace(id, read_finding(id));
  return entries.at(id);
}

const Advice& advice(FindingId id, Runtime runtime) {
  const auto& all = entry(id).advice;
  if (all.contains(runtime)) return all.at(runtime);
  const KnownProgram* program = known_program(runtime);
  return advice(id, program ? program->language : Runtime::unknown);
}

bool KnownProgram::runs_as(const Process& process) const {
  // Process titles look like `[celeryd:` or `rq:worker:1f`, and program names like `php-fpm8.2`.
  std::string name = program_of(process);
  if (name.starts_with('[')) name.erase(0, 1);
  name = name.substr(0, name.find(':'));
  name.erase(name.find_last_not_of("0123456789.") + 1);
  return std::ranges::count(commands, name) > 0;
}

bool KnownProgram::has_banner_in(const std::vector<LogLine>& log) const {
  return !banner.empty() && std::ranges::any_of(log, [&](const LogLine& line) {
    return line.text.find(banner) != std::string::npos;
  });
}

const std::vector<KnownProgram>& known_programs() {
  static const auto programs = [] {
    std::vector<KnownProgram> all;
    for (const std::string_view path : embedded_files_in("programs/")) all.push_back(read_program(path));
    return all;
  }();
  return programs;
}

const KnownProgram* known_program(Runtime runtime) {
  const auto& all = known_programs();
  const auto found = std::ranges::find(all, runtime, &KnownProgram::runtime);
  return found == all.end() ? nullptr : &*found;
}

const std::map<std::string, CauseText>& cause_texts() {
  static const auto texts = [] {
    std::map<std::string, CauseText> all;
    for (const std::string_view path : embedded_files_in("causes/"))
      for (const TextSection& section : read_text_file(path).sections)
        for (const std::string& name : section.names)
          if (!all.emplace(name, read_cause(section)).second)
            throw section.error("`" + name + "` is in another file too");
    return all;
  }();
  return texts;
}

}  // namespace stopdrill
