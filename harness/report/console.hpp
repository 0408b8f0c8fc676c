#pragma once

#include <memory>
#include <string>

#include "history/observer.hpp"
#include "report/outputs.hpp"

namespace stopdrill {

/// What the user watches: progress during a run, then the terminal report. It writes to standard output,
/// or to standard error if a report goes there. A closed pipe only silences it.
class Console : public Observer {
 public:
  /// `scenarios` is how many will run. No thread starts before there is progress to show.
  Console(const Outputs& outputs, std::size_t scenarios);
  ~Console() override;

  // These never wait for the output. Their input must be masked already.
  void notice(const Scenario& scenario, const std::string& text) override;
  void waiting(const Scenario& scenario, const DrillSpec& drill, const std::string& what) override;
  void ended(const Scenario& scenario, const DrillSpec& drill) override;
  void finished(std::size_t index, const Result& result) override;

  /// Ends the progress and prints the report of a run whose secrets are masked.
  void report(const Run& run);

 private:
  class Progress;
  std::unique_ptr<Progress> progress_;
};

}  // namespace stopdrill
