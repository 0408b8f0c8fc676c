#pragma once

#include <chrono>
#include <deque>
#include <string>

#include "options.hpp"
#include "queue/broker.hpp"

namespace stopdrill::target {

enum class Acknowledge { on_receipt, when_done };

/// Runs jobs from a queue, several at once. A job stands for an upload and then a database write: it
/// leaves the file ID.uploaded as it starts, and ID.recorded as it ends.
class Worker {
 public:
  /// Subscribes.
  Worker(Broker& broker, Options options, Acknowledge acknowledge);

  /// Starts jobs until a signal is caught. Jobs may still be running when it returns.
  void work();
  /// Finishes the running jobs, and starts no other.
  void finish_jobs();

 private:
  using Clock = std::chrono::steady_clock;
  struct Job {
    Message message;
    Clock::time_point end;
  };

  void start(const Message& message);
  /// Waits for a message, a signal or the end of a job, and deals with the first and the last.
  void advance();
  void leave_file(const std::string& name) const;

  Broker& broker_;
  Options options_;
  Acknowledge acknowledge_;
  std::deque<Message> waiting_;
  std::deque<Job> running_;  ///< All take the same time, so the first ends first.
};

}  // namespace stopdrill::target
