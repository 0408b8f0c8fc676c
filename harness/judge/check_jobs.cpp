#include <fmt/format.h>

#include "history/history.hpp"
#include "judge/checks.hpp"
#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

std::vector<std::string> id_line(const std::vector<std::string>& ids) {
  if (ids.empty() || ids[0].starts_with('#'))
    return {"The log does not show the job ids, so jobs could only be counted."};
  return {"Job " + some_of(ids) + "."};
}

void interrupted(const JudgedHistory& drill, const Ledger& ledger, Faults& faults) {
  std::vector<std::string> ids;
  for (const Work& run : drill.history.requests)
    if (!run.by_replacement && run.ending == Outcome::interrupted) ids.push_back(run.job);
  if (ids.empty()) return;
  Fault fault{FindingId::job_interrupted,
              fmt::format("It started {} and did not finish {}.", count_of(ids.size(), "job"),
                          ids.size() == 1 ? "it" : "them"),
              id_line(ids), ids.size()};
  fault.evidence.push_back(describe_stop(drill));
  if (ledger.marker_done && ledger.missing == 0)
    fault.evidence.emplace_back(
        "The replacement ran each again from its start. If jobs are safe to repeat, give "
        "--allow job-interrupted.");
  faults.push_back(std::move(fault));
}

void still_fetching(const JudgedHistory& drill, Faults& faults) {
  const History& history = drill.history;
  std::size_t before = 0, after = 0;
  for (const Work& run : history.requests)
    if (!run.by_replacement) ++(run.sent <= history.time_of(EventKind::signal) ? before : after);
  // The last job only marks the end of the queue. One late start may be a race with the signal.
  if (after > 1 && before + after + 1 >= history.enqueued.size())
    faults.push_back({FindingId::still_fetching,
                      fmt::format("It started all {} waiting jobs after {}.", after, drill.signal()),
                      {describe_stop(drill)}});
}

}  // namespace

void check_jobs(const JudgedHistory& drill, Faults& faults) {
  const History& history = drill.history;
  // If the done pattern never matches, every job looks cut.
  if (!history.event(EventKind::replaced) || !history.has_jobs() || !history.exit ||
      !drill.baseline.problem.empty())
    return;
  const Ledger ledger = Ledger::of(history);
  const std::size_t first = faults.size();
  interrupted(drill, ledger, faults);
  if (ledger.marker_done && ledger.missing > 0)
    faults.push_back(
        {FindingId::job_lost,
         fmt::format("{} of {} never finished, though a replacement worked to the end of the queue and "
                     "waited {}.",
                     ledger.missing, count_of(history.enqueued.size() - 1, "job"),
                     show(drill.scenario.recover)),
         id_line(ledger.missing_ids)});
  if (ledger.repeated > 0)
    faults.push_back({FindingId::job_repeated,
                      count_of(static_cast<std::size_t>(ledger.repeated), "job") + " finished twice.",
                      id_line(ledger.repeated_ids)});
  still_fetching(drill, faults);
  // Jobs that we did not enqueue show that instances share their queue.
  const bool shared = ledger.by_id && std::ranges::any_of(history.requests, [&](const Work& run) {
                        return std::ranges::count(history.enqueued, run.job) == 0;
                      });
  for (std::size_t i = first; i < faults.size(); ++i) faults[i].may_be_clash = shared;
}

}  // namespace stopdrill
