#pragma once

#include <set>

#include "drill/drill.hpp"
#include "judge/judge.hpp"
#include "judge/story.hpp"
#include "report/golden.hpp"

namespace stopdrill::test {

using Stories = std::vector<Story>;

inline Story answering(int status, std::string_view body = Request::usual_body) {
  return handler().with(in_flight().answered(270ms, status, body), 8);
}

inline Request held(HoldKind hold) { return in_flight().held(hold); }

inline Result judged(const Scenario& scenario, const Stories& stories) {
  Recording recording{scenario};
  for (const Story& story : stories) recording.drills.push_back(story.history());
  return judge(recording);
}

/// What a result was made from, without the judge's words.
inline Recording recording_of(const Result& result) {
  Recording recording{result.scenario, {}, result.took, result.error, result.error_log};
  for (const JudgedDrill& drill : result.drills)
    recording.drills.emplace_back(History{drill, {drill.requests.begin(), drill.requests.end()}}).traits =
        drill_named(drill.name).traits;
  return recording;
}

/// `fail: crashed dropped (slow-exit)`: the verdict, then the errors and the warnings, each sorted.
inline std::string gist_of(const Result& result) {
  std::set<std::pair<bool, std::string>> ids;
  for (const Finding& finding : result.findings)
    ids.emplace(finding.severity == Severity::warning, name_of(finding.id));
  std::string text = name_of(result.verdict) + (ids.empty() ? "" : ":");
  for (const auto& [warning, id] : ids) text += warning ? " (" + id + ")" : " " + id;
  return text;
}

inline std::string gist(const Scenario& scenario, const Stories& stories) {
  return gist_of(judged(scenario, stories));
}

/// These drills after an ordinary `quiet`.
inline Result after_quiet(const Scenario& scenario, Stories stories) {
  stories.insert(stories.begin(), quiet());
  return judged(scenario, stories);
}

template <class... More>
std::string verdict_on(const Scenario& scenario, const More&... stories) {
  return gist_of(after_quiet(scenario, {stories...}));
}

template <class... More>
std::string verdict_on(const Story& story, const More&... more) {
  return verdict_on(Scenario(), story, more...);
}

}  // namespace stopdrill::test
