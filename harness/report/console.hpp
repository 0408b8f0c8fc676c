#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "history/observer.hpp"
#include "report/layout.hpp"
#include "report/outputs.hpp"

namespace stopdrill {

/// What the user watches: progress during a run, then the terminal report. It writes to standard output,
/// or to standard error if a report goes there. If the reader closes the pipe, the run goes on.
class Console : public Observer {
 public:
  /// `scenarios` is how many will run. No thread starts before there is progress to show.
  Console(const Outputs& outputs, std::size_t scenarios);
  ~Console() override { finish(""); }

  // These never wait for the output. Their input must be masked already.
  void notice(const Scenario& scenario, const std::string& text) override;
  void waiting(const Scenario& scenario, const DrillSpec& drill, const std::string& what) override;
  void ended(const Scenario& scenario, const DrillSpec& drill) override;
  void finished(std::size_t index, const Result& result) override;

  /// Ends the progress and prints the report of a run whose secrets are masked.
  void report(const Run& run);

 private:
  struct Wait {
    std::string scenario;
    DrillSpec drill;
    std::string who;
    std::string what;
    std::chrono::steady_clock::time_point since = std::chrono::steady_clock::now();
  };

  void print(const std::string& lines);
  void finish(const std::string& text);
  void keep_writing(const std::stop_token& stop);
  std::string take_output();
  std::string status_line() const;
  std::string long_waits();

  const int descriptor_;
  const std::size_t scenarios_;
  const bool verbose_;
  const bool is_terminal_;
  const Painter paint_;

  std::mutex mutex_;         ///< Guards the members below, and is never held during a write.
  std::vector<Wait> waits_;  ///< The oldest first.
  std::set<std::pair<std::string, std::string>> announced_waits_;
  std::map<std::size_t, std::string> pending_;  ///< Lines of scenarios that finished before an earlier one.
  std::size_t listed_ = 0;
  bool status_shown_ = false;
  std::string unwritten_;
  std::condition_variable_any more_to_write_;
  std::jthread writer_;
};

}  // namespace stopdrill
