#pragma once

#include "judge/baseline.hpp"

namespace stopdrill {

/// What the rules of evidence make of one request.
enum class Fate {
  early,        ///< It ended before the stop began.
  served,       //
  raced,        ///< Lost or refused in a way that HTTP allows.
  swept,        ///< Cut when we killed the orphans.
  half_head,    ///< Half a head that the target read and then declined: no fault, but no proof either.
  backlog,      ///< Lost unread, after a wait.
  unwitnessed,  ///< Lost, with nothing to show whether the target had read it.
  dropped,      //
  truncated,    //
  turned_away,  ///< Not served, though the platform still sent it.
  odd_status,   ///< Answered otherwise than the baseline; a control decides.
  odd_body,     //
  wrong,        ///< Either of those, confirmed.
  natural,      ///< An odd status that also shows with no signal.
};

/// One history with the fate of each of its requests: what a check looks at.
struct Case {
  const Scenario& scenario;
  const Baseline& baseline;
  const History& history;
  std::vector<Fate> fates;

  /// `control`, if there is one, settles the odd answers.
  Case(const Scenario& scenario, const Baseline& baseline, const History& history, const History* control);

  std::vector<const Work*> with(Fate fate) const;
  bool has(Fate fate) const { return std::ranges::count(fates, fate) > 0; }
  Outcome outcome(std::size_t index) const;
  /// Whether the target had taken the request on, and so owed it an answer.
  bool admitted(const Work& work) const;

  /// When the platform began to stop it: the signal or, where traffic spans the hook, the hook's start.
  std::optional<Time> stop_began() const;
  /// `SIGTERM`
  std::string signal() const { return "SIG" + name_of(history.signal); }
  /// The time from the signal to an event.
  std::optional<Duration> after_signal(EventKind kind) const;

 private:
  bool routed(const Work& work) const;
  Fate fate_of(const Work& work) const;
  Fate fate_of_lost(const Work& work) const;
  Fate fate_of_answered(const Work& work) const;
  void settle(const History& control);
};

/// The drill whose traffic a control must repeat to speak for this history.
Drill traffic_of(const History& history);

}  // namespace stopdrill
