#pragma once

#include <map>
#include <span>

#include "judge/baseline.hpp"

namespace stopdrill {

/// Learns what never varies in the bodies of responses given with no signal, and compares the others with it.
class BodyComparison {
 public:
  BodyComparison(const Scenario& scenario, const Baseline& baseline,
                 std::span<const History* const> histories);

  /// Whether the body lacks something that every undisturbed one has, or has a word that only stopping
  /// instances give.
  bool differs(const History& history, const Work& work) const { return !differences(history, work).empty(); }
  /// Whether every undisturbed body was the same.
  bool are_identical() const;
  bool vary() const { return sample_ && !are_identical(); }

  bool recurs = false;    ///< Two instances showed the same difference.
  bool unlikely = false;  ///< A difference was too frequent for chance, or a body that never varies changed.
  bool certain = false;   ///< A difference recurs, and is in a steady text or is too frequent for chance.

 private:
  bool is_compared(const Work& work) const;
  Tokens differences(const History& history, const Work& work) const;
  void set_steady(Tokens steady);
  void find_new_words();
  void weigh_differences(std::size_t undisturbed);

  const Scenario& scenario_;
  const Baseline& baseline_;
  /// For every history, the responses that ended after the target was told to stop.
  std::map<const History*, std::vector<const Work*>> during_stop_;
  const Work* sample_ = nullptr;  ///< One undisturbed response.
  Tokens steady_;
  Tokens new_words_;
  std::map<const History*, Tokens> absent_;  ///< The steady tokens that a history's first body lacks.
};

}  // namespace stopdrill
