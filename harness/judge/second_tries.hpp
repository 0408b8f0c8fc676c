#pragma once

#include <functional>

#include "judge/round.hpp"

namespace stopdrill {

/// Decides which of a round's faults stand. One that chance, another instance or our own haste could explain
/// is withdrawn until a second try, alone, shows it too.
class SecondTries {
 public:
  SecondTries(Round& round, const Bodies& bodies, std::span<const History* const> histories)
      : round_(round), bodies_(bodies), histories_(histories) {}

  /// Takes those faults out of the round, and adds the tries that it wants and the doubts that remain.
  void confirm_faults();

  /// The second try of a history, if it has run.
  static const History* of(const History& history, std::span<const History* const> histories);
  /// If not, asks for that.
  bool was_tried_again(const History& history);

  struct Withdrawn {
    std::string why;  ///< As a clause.
    Requests requests;
  };
  std::map<const History*, Withdrawn> withdrawn;

 private:
  void forgive_early_signals();
  bool stands(const std::vector<const Round::Shown*>& all) const;
  void confirm(FindingId id, Severity severity);
  void run_in_turn();
  void withdraw(const std::string& why, const std::function<bool(const Round::Shown&)>& test);

  Round& round_;
  const Bodies& bodies_;
  std::span<const History* const> histories_;
};

}  // namespace stopdrill
