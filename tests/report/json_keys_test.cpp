#include "report/json_keys.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "report/formats.hpp"
#include "report/golden.hpp"
#include "report/runs.hpp"

namespace stopdrill::test {
namespace {

using nlohmann::json;

struct Anything {
  template <class T>
  operator T() const {
    return {};
  }
};

/// How many initializers an aggregate takes: one for each base, and one for each field of its own.
template <class T, class... Given>
constexpr std::size_t initializers_of() {
  if constexpr (
      requires {
        T{Given{}..., {Anything{}}};
      } ||
      requires {
        T{Given{}..., Anything{}};
      })
    return initializers_of<T, Given..., Anything>();
  else
    return sizeof...(Given);
}

template <class T>
constexpr std::size_t saved_fields = initializers_of<T>();
template <>
constexpr std::size_t saved_fields<JudgedWork> = initializers_of<Ruling>() + initializers_of<Work>();
/// Less the two bases, and `DrillRecord::traits`, which is not saved.
template <>
constexpr std::size_t saved_fields<JudgedDrill> =
    initializers_of<JudgedDrill>() + initializers_of<DrillRecord>() + initializers_of<DrillSpec>() - 3;

template <class T>
void check_every_field_has_a_key() {
  if constexpr (Optional<T> || List<T>) {
    check_every_field_has_a_key<typename T::value_type>();
  } else if constexpr (JsonObject<T>) {
    const T object{};
    std::set<std::string_view> keys;
    std::set<const void*> fields;
    for_each_key(object, [&]<class Field>(std::string_view name, const Field& field, KeyState state) {
      CAPTURE(name);
      CHECK(keys.insert(name).second);
      if (state != KeyState::copy) fields.insert(&field);
      check_every_field_has_a_key<Field>();
    });
    INFO(typeid(T).name() << " has a field with no key in report/json_keys.hpp or scenario/options.cpp");
    CHECK(fields.size() == saved_fields<T>);
  }
}

template <Named E>
void check_names(const std::string& names) {
  std::istringstream words(names);
  for (std::string name; words >> name;) {
    INFO("saved reports hold the name " << name << ", so its enumerator must keep it");
    CHECK(named<E>(name).has_value());
  }
}

}  // namespace

TEST_CASE("every field of a run has a key, and so is masked and saved") {
  check_every_field_has_a_key<Run>();
}

TEST_CASE("every key of a report of format 1 is read, and written again with its value") {
  const std::string file = GENERATE("run.json", "recorded.json");
  const std::string text = contents_of(SOURCE_DIR "/tests/data/format-1/" + file);
  const json before = json::parse(text), after = json::parse(json_report(read_json_report(text)));
  for (const json& change : json::diff(before, after)) {
    CAPTURE(change.dump());
    CHECK(change["op"] == "add");
  }
}

TEST_CASE("the names of enumerators, which the JSON report writes, stay as they are") {
  check_names<Verdict>("pass inconclusive fail");
  check_names<Mark>("ok unproved warn fail");
  check_names<Severity>("warning error");
  check_names<Protocol>("http https h2 h2c grpc websocket sse");
  check_names<Via>("direct nginx");
  check_names<HoldKind>("none dependency body head reader");
  check_names<Excuse>("refused closing-race queued-after-stop our-queue unfinished without-signal");
  check_names<DrillName>(
      "quiet handler keepalive dependency upload head frozen download routing jobs silent stuck twice "
      "startup "
      "rollout reload control");
  check_names<Outcome>(
      "completed empty-reply reset truncated refused timeout bad-gateway unavailable gateway-timeout "
      "wrong-response interrupted");
  check_names<FindingId>(
      "dropped truncated wrong-response killed crashed orphans refused-while-routed dependency-closed "
      "cleanup-failed over-budget job-interrupted job-lost job-repeated unclean-close backlog-reset "
      "still-fetching slow-exit no-close-notice no-goaway stays-ready");
  check_names<Runtime>(
      "unknown go node python jvm ruby cpp nginx shell npm init aiohttp apache celery grpc gunicorn haproxy "
      "hypercorn php-fpm puma rq sidekiq spring uvicorn uwsgi");
  check_names<EventKind>(
      "started listening ready hook-began hook-ended proved none-waiting queued frozen signal delivered "
      "listener-open listener-closed idle-left-open routing-ended stalled stayed-ready unready goaway "
      "served-again dependency-closed killed exited swept log-matched after-failed restart-failed replaced "
      "switched");
}

TEST_CASE("a report keeps every request of a scenario, and says which one each piece of work was") {
  Result result = abrupt();
  result.scenario.requests = {{.path = "/first"}, {.path = "/second", .expect_status = {201}}};
  result.drills[0].requests[1].request = 1;
  const std::string text = json_report(run_of({result}));
  json document = json::parse(text);
  json& saved = document["scenarios"][0];
  CHECK(saved["scenario"]["path"] == "/first");
  CHECK_FALSE(saved["drills"][0]["requests"][0].contains("request"));
  CHECK(saved["drills"][0]["requests"][1]["request"] == 1);

  const Result read = read_json_report(text).scenarios.at(0);
  CHECK(read.scenario.request(read.drills[0].requests[1].request).expect_status == std::vector{201});

  saved["scenario"].erase("requests");
  CHECK_THROWS_WITH(read_json_report(document.dump()), Catch::Contains("needs request 1"));
  saved["scenario"]["requests"] = saved["drills"] = json::array();
  CHECK_THROWS_WITH(read_json_report(document.dump()), Catch::Contains("needs request 0"));
}

TEST_CASE("the JSON report is ASCII, whatever bytes the run holds") {
  const std::string text = json_report(hostile());
  CHECK(std::ranges::all_of(text, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
  CHECK(has(text, "\\ufffd\\u009b"));
}

}  // namespace stopdrill::test
