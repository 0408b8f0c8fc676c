#pragma once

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

  Baseline baseline;
  std::vector<Shown> faults;
  /// Controls and second tries that must run before something seen can be reported.
  std::vector<Order> wanted;
  /// Why it cannot pass whatever else it shows.
  std::vector<std::string> doubts;
  /// The drill that shows the longest drain.
  const History* proof = nullptr;
  /// If it died of an early signal but handled a later one: how long after readiness that was.
  Duration handled_after{};
  /// Whether more drills could not change the verdict.
  bool decisive = false;
  Verdict verdict = Verdict::inconclusive;

  /// Also fills the judge's fields in each history.
  static Round of(const Scenario& scenario, std::span<History* const> histories);
};

/// Of a history, the lengths of bodies that may be the start of the baseline's.
std::vector<std::uint64_t> lengths_in_doubt(const Scenario& scenario, const Baseline& baseline,
                                            const History& history);

}  // namespace stopdrill
