#include "drill/worker_driver.hpp"

#include "history/history.hpp"
#include "history/thresholds.hpp"
#include "text/error.hpp"
#include "text/placeholders.hpp"
#include "traffic/client.hpp"

namespace stopdrill {

WorkerDriver::WorkerDriver(Lifetime& life)
    : life(life),
      history_(life.recorder.history),
      started_(life.scenario.job_started),
      done_(life.scenario.job_done),
      has_ids_(started_.captures() && done_.captures()) {}

void WorkerDriver::start(int jobs) {
  life.prepare();
  for (int i = 0; i < jobs; ++i) enqueue();
  life.start(false, [this](Time at, const std::string& line) { read(at, line); });
  history_.has_socket_evidence = !life.instance().pids().empty() || !history_.container;
}

void WorkerDriver::enqueue() {
  life.context.waiting("--enqueue to finish");
  const std::string& id = history_.enqueued.emplace_back(fresh_number());
  auto result = life.environment().run_shell(fill_placeholder(life.scenario.enqueue, "job", id),
                                             life.scenario.baseline_timeout());
  life.dependencies().check();
  if (!result.failure.empty()) throw cannot_run("--enqueue " + result.failure, std::move(result.output));
}

Work& WorkerDriver::open_run(const std::string& id, Time at) {
  auto& runs = history_.requests;
  if (runs.size() > 10'000 + 10 * history_.enqueued.size())
    throw cannot_run("--job-started and --job-done match far more lines than there are jobs",
                     life.log_tail());
  return runs.emplace_back(Work{.job = id.empty() ? "#" + std::to_string(runs.size() + 1) : id,
                                .by_replacement = replaced_,
                                .sent = at});
}

void WorkerDriver::read(Time at, const std::string& line) {
  if (const auto found = done_.find(line)) {
    // With no id in the log, an end is taken for that of the oldest job.
    const std::string id = has_ids_ ? *found : "";
    const auto open = running_.lower_bound(id);
    const bool was_running = open != running_.end() && open->first == id;
    Work& run = was_running ? history_.requests[open->second] : open_run(id, at);
    if (was_running) running_.erase(open);
    run.ended = last_line_ = at;
    run.ending = Outcome::completed;
    ++finished_;
  } else if (const auto begun = started_.find(line)) {
    const std::string id = has_ids_ ? *begun : "";
    if (has_ids_ && running_.contains(id)) return;
    open_run(id, at).read = last_start_ = last_line_ = at;
    running_.emplace(id, history_.requests.size() - 1);
  }
}

bool WorkerDriver::await_first_start() {
  const Scenario& scenario = life.scenario;
  life.await("a log line that matches --job-started", scenario.start_timeout,
             [&] { return !history_.requests.empty(); });
  life.announce_ready();

  if (history_.requests.empty() && life.instance().log().lines().empty())
    return fail("The worker logged nothing in " + show(scenario.start_timeout) +
                ". Its output may be buffered: flush it after each line, or run it under `stdbuf -oL`.");
  if (history_.requests.empty() || !history_.requests.front().read)
    return fail("No log line matched --job-started '" + scenario.job_started +
                "'. Check the pattern, and that --enqueue feeds the queue which the worker reads.");
  return true;
}

bool WorkerDriver::await_first_end() {
  const Scenario& scenario = life.scenario;
  const auto ended = [&] { return finished_ > 0; };
  if (!life.await("a log line that matches --job-done", scenario.baseline_timeout(), ended))
    return fail("With no signal, no log line matched --job-done '" + scenario.job_done + "' in " +
                show(scenario.baseline_timeout()) + ". Check the pattern, or raise --timeout.");
  const auto finished = std::ranges::find(history_.requests, Outcome::completed, &Work::ending);
  return finished->read || fail("--job-started and --job-done capture different ids, such as '" +
                                history_.requests.front().job + "' and '" + finished->job + "'.");
}

bool WorkerDriver::await_a_job_in_flight() {
  const auto in_flight = [&] {
    const Time now = life.recorder.now();
    // Once jobs come and go there may never be a moment with none just begun; two rounds of them are enough
    // to wait.
    const bool calm = now - last_start_ >= threshold::job_settling || finished_ > 2 * running_.size();
    return calm && std::ranges::any_of(running_, [&](const auto& entry) {
             return now - history_.requests[entry.second].sent >= threshold::job_settling;
           });
  };
  life.await(
      "a job to be in flight", life.scenario.baseline_timeout(), [&] { return in_flight() || all_done(); },
      1ms);
  return in_flight();
}

bool WorkerDriver::await_jobs_in_flight() {
  if (const auto at = life.spec.at) {
    life.pause("--at", history_.requests.front().sent + *at - life.recorder.now());
    return true;
  }
  if (!await_a_job_in_flight())
    return fail("No job was seen running for " + show(threshold::job_settling) +
                ". Enqueue longer jobs; if they are longer, the worker's output is buffered, so flush it "
                "after each line.");
  if (history_.requests.size() >= history_.enqueued.size() &&
      std::ssize(history_.enqueued) < threshold::most_jobs && finished_ == 0) {
    life.recorder.note(EventKind::none_waiting);
    // A shared queue must be left empty for the next try.
    if (!has_own_state(life.scenario))
      life.await("the jobs to finish", life.scenario.baseline_timeout(), [&] { return all_done(); });
    return fail("it started all " + std::to_string(history_.enqueued.size()) +
                " jobs at once, so none was waiting");
  }
  life.recorder.note(EventKind::proved);
  return true;
}

void WorkerDriver::close_unfinished() {
  const Time now = history_.time_of(EventKind::exited).value_or(0s);
  for (const auto& [id, index] : std::exchange(running_, {})) {
    Work& run = history_.requests[index];
    run.ending = Outcome::interrupted;
    run.ended = now > run.sent ? now : life.recorder.now();
  }
}

void WorkerDriver::recover() {
  const Scenario& scenario = life.scenario;
  // The marker goes in behind whatever the broker has taken back.
  enqueue();
  replaced_ = true;
  const std::size_t finished_before = finished_;
  life.replace();
  const Time began = last_line_ = life.recorder.now();

  Ledger ledger;
  std::size_t counted = finished_before;
  const auto is_over = [&] {
    if (std::exchange(counted, finished_) != finished_) ledger = Ledger::of(history_);
    const Duration silence = life.recorder.now() - last_line_;
    // Without our ids the marker cannot be told from a repeat, so the worker must also have gone quiet.
    if (running_.empty() && ledger.marker_done && ledger.missing == 0 &&
        (ledger.by_id || silence > threshold::repeat_window))
      return true;
    const Duration patience = last_line_ == began ? scenario.start_timeout
                              : running_.empty()  ? 0s
                                                  : scenario.baseline_timeout();
    return silence > std::max(scenario.recover, patience);
  };
  life.await("the replacement to finish every job, or " + show(scenario.recover) + " without one (--recover)",
             24h, is_over);
  if (!ledger.marker_done)
    fail(
        "The replacement never finished a job that was enqueued for it, so the queue could not be checked. "
        "Raise --recover.");
}

void WorkerDriver::signal_during_jobs(const Supervisor::ExitOptions& options) {
  // Each further attempt has four times the jobs, so that some are left waiting.
  start(life.scenario.concurrency << (2 * life.spec.attempt));
  if (!await_first_start() || !await_jobs_in_flight()) return;
  // A hook may itself begin the drain, so jobs are in flight before it. If it takes time, they may have
  // ended.
  life.supervisor().run_hook({});
  if (life.scenario.pre_stop.acts()) await_a_job_in_flight();
  life.supervisor().signal();
  life.await_exit(options);
  close_unfinished();
  life.check_cleanup();
  recover();
}

}  // namespace stopdrill
