#include "judge/catalogue.hpp"

#include <map>

#include "judge/catalogue_entries.hpp"
#include "judge/catalogue_programs.hpp"

namespace stopdrill {

const Entry& entry(FindingId id) {
  static const auto entries = [] {
    std::map<FindingId, Entry> all;
    for (const auto part : {request_entries, routing_entries, exit_entries, job_entries}) {
      for (Entry& each : part()) {
        for (const KnownProgram& program : known_programs())
          for (const auto& [findings, cause, fix] : program.advice)
            if (std::ranges::count(findings, each.id) > 0)
              each.advice.push_back({program.runtime, cause, fix});
        for (Advice& advice : each.advice)
          if (advice.cause.empty()) advice.cause = each.advice.front().cause;
        all.emplace(each.id, std::move(each));
      }
    }
    return all;
  }();
  return entries.at(id);
}

const Advice& advice(FindingId id, Runtime runtime) {
  const std::vector<Advice>& all = entry(id).advice;
  const auto found = std::ranges::find(all, runtime, &Advice::runtime);
  if (found != all.end()) return *found;
  const KnownProgram* program = known_program(runtime);
  return program ? advice(id, program->language) : all.front();
}

}  // namespace stopdrill
