#pragma once

#include <memory>
#include <string>

#include "history/secrets.hpp"
#include "report/outputs.hpp"

namespace stopdrill {

/// What the user watches: progress during a run, then the terminal report. It writes to standard output,
/// or to standard error if a report goes there. A closed pipe only silences it.
class Console {
 public:
  /// `scenarios` is how many will run. No thread starts before the first call of `waiting`.
  Console(const Outputs& outputs, Secrets secrets, std::size_t scenarios);
  ~Console();

  // As in the drills' Observer. These mask what they show.
  void notice(const Scenario& scenario, const std::string& text);
  void waiting(const Scenario& scenario, const Order& drill, const std::string& what);
  void ended(const Scenario& scenario, const Order& drill);
  void finished(std::size_t index, const Result& result);

  /// Ends the progress and prints the report of a run whose secrets are masked.
  void report(const Run& run);

 private:
  class Progress;
  std::unique_ptr<Progress> progress_;
};

}  // namespace stopdrill
