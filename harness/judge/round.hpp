#pragma once

#include <map>
#include <span>

#include "history/result.hpp"
#include "judge/checks.hpp"

namespace stopdrill {

/// What the drills of one signal and one repeat show together.
struct Round {
  struct Shown {
    const History* history;
    Fault fault;
    Severity severity;
  };

  /// The judge's word on one history.
  struct Assessment {
    Mark mark = Mark::unproved;
    std::string summary;
    std::optional<Duration> drain_shown;
    bool may_be_timer = false;    ///< As in `Proof`.
    std::vector<Ruling> rulings;  ///< In the order of its requests.
    /// The lengths of its odd bodies that may be the start of the baseline's.
    std::vector<std::uint64_t> short_lengths;
  };

  Baseline baseline;
  std::map<const History*, Assessment> assessments;
  std::vector<Shown> faults;
  /// Controls and second tries that must run before something seen can be reported.
  std::vector<DrillSpec> wanted;
  /// Why it cannot pass whatever else it shows.
  std::vector<std::string> doubts;
  /// The drill that shows the longest drain.
  const History* proof = nullptr;
  std::optional<Duration> drain_shown;
  /// If it died of an early signal but handled a later one: how long after readiness that was.
  Duration handled_after{};
  /// Something went wrong only while instances ran side by side.
  bool clashed = false;
  bool body_varies = false;
  /// Whether more drills could not change the verdict.
  bool decisive = false;
  Verdict verdict = Verdict::inconclusive;

  static Round of(const Scenario& scenario, std::span<const History* const> histories);

  void want(const DrillSpec& order);
};

}  // namespace stopdrill
