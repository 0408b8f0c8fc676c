#pragma once

#include <map>
#include <span>

#include "judge/checks.hpp"

namespace stopdrill {

/// What the drills of one signal and one repeat show together.
struct Round {
  /// What the judge decided about one history.
  struct Assessment {
    Mark mark = Mark::unproved;
    std::string summary;
    std::optional<Duration> drain_shown;
    bool may_be_timer = false;    ///< As in `Proof`.
    std::vector<Ruling> rulings;  ///< In the order of its requests.
    /// The lengths of its wrong bodies that may be the start of the baseline's body.
    std::vector<std::uint64_t> short_lengths;
    std::string why_withdrawn;    ///< Why a fault was not counted, as a clause; empty if none was withdrawn.
    Requests withdrawn_requests;  ///< The requests of such faults.
  };

  std::vector<const History*> histories;
  Baseline baseline;
  std::map<const History*, Assessment> assessments;
  Faults faults;
  /// Controls and second tries that must run before something seen can be reported.
  std::vector<DrillSpec> wanted;
  /// Why it cannot pass whatever else its drills show.
  std::vector<std::string> doubts;
  /// The drill that shows the longest drain.
  const History* proof = nullptr;
  std::optional<Duration> drain_shown;
  /// If it died of an early signal but handled a later one: how long after readiness that was.
  Duration handled_after{};
  /// In the drills that a timer could explain: how much later than in the baseline the listener closed. A
  /// timer may run from that close, so work must be held for this much longer than the idle exit.
  Duration later_close{};
  /// Something went wrong only while instances ran side by side.
  bool clashed = false;
  bool body_varies = false;
  /// Whether more drills could not change the verdict.
  bool decisive = false;
  Verdict verdict = Verdict::inconclusive;

  static Round of(const Scenario& scenario, std::span<const History* const> histories);

  /// The first history that passes the test; null if there is none.
  const History* find(auto test) const {
    const auto found = std::ranges::find_if(histories, [&](const History* one) { return test(*one); });
    return found == histories.end() ? nullptr : *found;
  }
  void want(const DrillSpec& spec) {
    if (!std::ranges::count(wanted, spec)) wanted.push_back(spec);
  }

  // In second_tries.cpp.

  /// Null if it has not run.
  const History* second_try_of(const History& history) const;
  /// Returns whether the second try has run. If it has not, asks for it.
  bool require_second_try(const History& history);
  /// Takes unconfirmed faults out of the round, and adds the tries that must run and the doubts that remain.
  void confirm_faults(const BodyComparison& bodies);
};

}  // namespace stopdrill
