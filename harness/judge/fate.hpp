#pragma once

#include "judge/baseline.hpp"

namespace stopdrill {

/// What the rules of evidence make of one request.
enum class Fate {
  early,        ///< It ended before the stop began.
  served,       //
  raced,        ///< Lost or refused in a way that HTTP allows.
  swept,        ///< Cut when we killed the orphans.
  declined,     ///< Part of a request, which the target read and turned down: no fault, but no proof either.
  backlog,      ///< Lost unread, after a wait.
  unwitnessed,  ///< Lost, with nothing to show whether the target had read it.
  dropped,      //
  truncated,    //
  turned_away,  ///< Not served, though the platform still sent it.
  odd_status,   ///< Answered otherwise than the baseline; a control decides.
  odd_body,
  odd_loss,  ///< Lost while the target went on as before; a control decides that too.
  wrong,     ///< An odd answer, confirmed.
  natural,   ///< It also happens with no signal.
  overload,  ///< Still queued, when the grace period ended, behind more of our arrivals than it could finish.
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
  bool is_lost(std::size_t index) const;
  /// Whether the target had taken the request on, and so owed it an answer.
  bool admitted(const Work& work) const;

  /// Whether we gave it a body only to have something to withhold.
  bool has_invented_body(const Work& work) const;

  /// When the platform began to stop it: the signal or, where traffic spans the hook, the hook's start.
  std::optional<Time> stop_began() const;
  /// `SIGTERM`
  std::string signal() const { return "SIG" + name_of(history.signal); }
  /// The time from the signal to an event.
  std::optional<Duration> after_signal(EventKind kind) const;

 private:
  /// Whether its handler had begun by the signal. Until then a request is new to the server, which may refuse
  /// it.
  bool is_under_way(const Work& work) const;
  bool routed(const Work& work) const;
  bool died_unhandled() const;
  Fate fate_of(const Work& work) const;
  Fate fate_of_lost(const Work& work) const;
  Fate fate_of_answered(const Work& work) const;
  void doubt_losses();
  struct Control;
  Fate settle_body(const Work& work, const Control& control) const;
  void settle(const History& undisturbed);
};

inline bool is_refusal(const Work& work) { return work.status == 503 || work.grpc_status == 14; }

/// The drill whose traffic a control must repeat to speak for this history.
Drill traffic_of(const History& history);

}  // namespace stopdrill
