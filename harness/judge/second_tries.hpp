#pragma once

#include <functional>

#include "judge/round.hpp"

namespace stopdrill {

/// Decides which of a round's faults are confirmed. If chance, another instance or too early a signal could
/// explain a fault, it is withdrawn until a second try, run alone, shows it too.
class SecondTries {
 public:
  SecondTries(Round& round, const BodyComparison& bodies, std::span<const History* const> histories)
      : round_(round), bodies_(bodies), histories_(histories) {}

  /// Takes unconfirmed faults out of the round, and adds the tries that must run and the doubts that remain.
  void confirm_faults();

  /// The second try of a history, if it has run.
  static const History* of(const History& history, std::span<const History* const> histories);
  /// Returns whether the second try has run. If it has not, asks for it.
  bool require_second_try(const History& history);

  struct Withdrawn {
    std::string why;  ///< As a clause.
    Requests requests;
  };
  std::map<const History*, Withdrawn> withdrawn;

 private:
  void forgive_early_signals();
  void confirm(FindingId id, Severity severity);
  void withdraw(const std::string& why, const std::function<bool(const Round::DrillFault&)>& test);

  Round& round_;
  const BodyComparison& bodies_;
  std::span<const History* const> histories_;
};

}  // namespace stopdrill
