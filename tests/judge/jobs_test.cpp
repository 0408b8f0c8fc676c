#include "history/history.hpp"
#include "judge/judged.hpp"

namespace stopdrill::test {
namespace {

using Ids = std::vector<std::string>;

const Scenario& worker() {
  static const Scenario scenario{.enqueue = "enqueue {job}"};
  return scenario;
}

Request job(const std::string& id, Duration started, Duration ended, Outcome ending = Outcome::completed) {
  return Request::read(started).ends(ended, ending, 0).change([&](Work& work) { work.job = id; });
}

Request finished(const std::string& id) { return job(id, -100ms, 200ms); }
Request interrupted(const std::string& id) { return job(id, -100ms, 1ms, Outcome::interrupted); }

/// Of the jobs 1 to 3 and the marker 4: what the target did, and which its replacement then finished.
Story jobs(const std::vector<Request>& runs, const Ids& by_replacement) {
  Story story =
      Story(DrillName::jobs).set(&History::enqueued, {"1", "2", "3", "4"}).at(2s, EventKind::replaced);
  for (const Request& run : runs) story.with(run);
  for (const std::string& id : by_replacement)
    story.with(job(id, 3s, 3300ms).change([](Work& work) { work.by_replacement = true; }));
  return story;
}

Story idle_worker() { return Story(DrillName::quiet).set(&History::enqueued, {"0"}); }

std::string verdict(const Story& story, const Scenario& scenario = worker()) {
  return gist(scenario, {idle_worker().with(job("0", -400ms, -100ms)), story});
}

}  // namespace

TEST_CASE("a worker passes when it finishes its job and leaves the rest") {
  CHECK(verdict(jobs({finished("1")}, {"2", "3", "4"})) == "pass");
}

TEST_CASE("a job that hardly outlived the signal proves nothing") {
  CHECK(verdict(jobs({job("1", -100ms, 10ms)}, {"2", "3", "4"})) == "inconclusive");
}

TEST_CASE("a job that was cut is a fault even if it is done again, unless that is allowed") {
  const Story redelivered = jobs({interrupted("1")}, {"1", "2", "3", "4"});
  Scenario allowing = worker();
  allowing.allow = {FindingId::job_interrupted};
  CHECK(verdict(redelivered) == "fail: job-interrupted");
  CHECK(verdict(redelivered, allowing) == "pass: (job-interrupted)");
  CHECK(verdict(jobs({interrupted("1")}, {"2", "3", "4"}), allowing) == "fail: job-lost (job-interrupted)");
}

TEST_CASE("a job that never finishes is lost, whether or not it had started") {
  CHECK(verdict(jobs({interrupted("1")}, {"2", "3", "4"})) == "fail: job-interrupted job-lost");
  CHECK(verdict(jobs({finished("1")}, {"3", "4"})) == "fail: job-lost");
}

TEST_CASE("no job is called lost if the replacement never got to the end of the queue") {
  CHECK(verdict(
            jobs({finished("1")}, {"2"}).set(&History::setup_failure, "Raise --recover.").exits(0, 201ms)) ==
        "inconclusive");
}

TEST_CASE("a job that finishes twice is a fault") {
  CHECK(verdict(jobs({finished("1")}, {"1", "2", "3", "4"})) == "fail: job-repeated");
}

TEST_CASE("starting every waiting job after the signal is a warning") {
  CHECK(verdict(jobs({finished("1"), job("2", 200ms, 500ms), job("3", 500ms, 800ms)}, {"4"})) ==
        "pass: (still-fetching)");
  CHECK(verdict(jobs({finished("1"), job("2", 1ms, 300ms)}, {"3", "4"})) == "pass");
}

TEST_CASE("a worker is not blamed for a pattern that never matches") {
  const Result result = judged(worker(), {idle_worker().set(&History::setup_failure, "Check --job-done."),
                                          jobs({interrupted("1")}, {})});
  CHECK(gist_of(result) == "inconclusive");
  CHECK(has(result.reason, "--job-done"));
}

TEST_CASE("the ledger names the missing and the repeated, and ignores the jobs of others") {
  const Ledger ledger =
      Ledger::of(jobs({finished("1"), finished("99")}, {"1", "1", "99", "3", "4"}).history());
  CHECK(ledger.by_id);
  CHECK(ledger.marker_done);
  CHECK(ledger.missing_ids == Ids{"2"});
  CHECK(ledger.repeated_ids == Ids{"1"});
  CHECK(ledger.missing == 1);
  CHECK(ledger.repeated == 1);
  CHECK_FALSE(Ledger::of(jobs({finished("1")}, {"2", "3"}).history()).marker_done);
}

TEST_CASE("where the log does not give our ids, the ledger counts") {
  const auto counts = [](const Ids& by_replacement) {
    const Ledger ledger = Ledger::of(jobs({finished("#1")}, by_replacement).history());
    return std::pair(ledger.missing, ledger.repeated);
  };
  CHECK(counts({"#2", "#3", "#4"}) == std::pair(0, 0));
  CHECK(counts({"#2", "#3"}) == std::pair(1, 0));
  CHECK(counts({"#2", "#3", "#4", "#5"}) == std::pair(0, 1));
}

}  // namespace stopdrill::test
