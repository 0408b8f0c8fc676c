#pragma once

#include <map>
#include <span>

#include "judge/baseline.hpp"

namespace stopdrill {

/// What never varies in the bodies of undisturbed responses, and how far the other bodies depart from it.
class Bodies {
 public:
  Bodies(const Scenario& scenario, const Baseline& baseline, std::span<const History* const> histories);

  /// Whether the body lacks something that every undisturbed one has, or has a word that only stopping
  /// instances give.
  bool is_odd(const History& history, const Work& work) const { return !oddities_in(history, work).empty(); }
  /// Whether every undisturbed body was the same.
  bool are_identical() const;

  bool recurs = false;    ///< Two instances were odd in the same way.
  bool unlikely = false;  ///< One way was too frequent for chance, or a body that never varies did.
  bool certain =
      false;  ///< Something recurs, and is either a word of a steady text or too frequent for chance.

 private:
  bool is_compared(const Work& work) const;
  Tokens oddities_in(const History& history, const Work& work) const;
  void set_steady(Tokens steady, std::span<const History* const> histories);
  void find_new_words(std::span<const History* const> histories);
  void weigh(std::span<const History* const> histories, std::size_t undisturbed);

  const Scenario& scenario_;
  const Baseline& baseline_;
  const Work* sample_ = nullptr;  ///< One undisturbed response.
  Tokens steady_;
  Tokens new_words_;
  std::map<const History*, Tokens> absent_;  ///< The steady tokens that a history's first body lacks.
};

}  // namespace stopdrill
