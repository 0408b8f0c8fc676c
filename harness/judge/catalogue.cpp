#include "judge/catalogue.hpp"

#include <map>

#include "judge/catalogue_entries.hpp"

namespace stopdrill {

const Entry& entry(FindingId id) {
  static const auto entries = [] {
    std::map<FindingId, Entry> all;
    for (const auto part : {request_entries, routing_entries, exit_entries, job_entries}) {
      for (Entry& each : part()) {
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
  return found == all.end() ? all.front() : *found;
}

}  // namespace stopdrill
