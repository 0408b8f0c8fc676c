#pragma once

#include <map>

#include "drill/lifetime.hpp"

namespace stopdrill {

/// The steps from which the drills of a queue worker are made. It is seen only through --enqueue and its log.
/// A wait that fails says why in the history.
class WorkerDriver {
 public:
  explicit WorkerDriver(Lifetime& life);
  WorkerDriver(const WorkerDriver&) = delete;

  /// Enqueues the jobs, and only then starts it: a job enqueued during a shutdown can be lost by a correct
  /// worker.
  void start(int jobs);
  bool await_first_start();
  bool await_first_end();
  /// A whole drill: starts, signals with jobs running and more waiting, and lets a replacement empty the
  /// queue.
  void signal_during_jobs(const Supervisor::ExitOptions& options = {});
  /// The instance has gone: what it left unfinished was interrupted.
  void close_unfinished();

  Lifetime& life;

 private:
  void enqueue();
  bool await_jobs_in_flight();
  /// Gives up if none is left, or the worker has ended.
  bool await_a_job_in_flight();
  /// Starts a replacement, and follows it until every job is done or nothing more happens.
  void recover();
  bool all_done() const { return running_.empty() && finished_ >= history_.enqueued.size(); }
  void read(Time at, const std::string& line);
  Work& open_run(const std::string& id, Time at);
  bool fail(const std::string& why) { return life.succeeded(why); }

  History& history_;
  const Pattern started_;
  const Pattern done_;
  const bool has_ids_;
  std::multimap<std::string, std::size_t> running_;  ///< Indexes of the history's requests, by logged id.
  std::size_t finished_ = 0;
  Time last_start_{};
  Time last_line_{};
  bool replaced_ = false;
};

}  // namespace stopdrill
