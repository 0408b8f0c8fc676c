#pragma once

#include <algorithm>

#include "history/result.hpp"
#include "judge/bodies.hpp"
#include "judge/stop.hpp"

namespace stopdrill {

/// What the rules of evidence make of one request.
enum class RequestClass {
  good,
  excused,
  pending,      ///< It went wrong, and a control must show whether the shutdown is the cause.
  unseen,       ///< Lost, with nothing to show whether an excuse covers it.
  swept,        ///< Cut when we killed the orphans.
  backlog,      ///< Sent before the signal, and lost unread.
  dropped,      //
  truncated,    //
  turned_away,  ///< Not served, though the platform still sent it.
  wrong_status,
  wrong_body,
};

using Requests = std::vector<const Work*>;

/// One history with the fate of each of its requests: what a check looks at.
struct JudgedHistory {
  const Scenario& scenario;
  const Baseline& baseline;
  const Bodies& bodies;
  const History& history;
  const Stop stop;
  /// It was killed while working through a queue that only our arrivals had made too long.
  bool overloaded = false;

  /// `control` is the same traffic with no signal, if that has run.
  JudgedHistory(const Scenario& scenario, const Baseline& baseline, const Bodies& bodies,
                const History& history, const History* control);

  Requests with(RequestClass fate) const;
  Requests with(Excuse excuse) const;
  bool has(RequestClass fate) const { return std::ranges::count(fates_, fate) > 0; }
  /// Of one of the history's requests.
  Ruling ruling(const Work& work) const;
  /// Whether a response that was cut is known to be the start of a whole one.
  bool is_proved_cut(const Work& work) const;

  /// `SIGTERM`
  std::string signal() const { return "SIG" + name_of(history.signal); }
  /// The time from the signal to an event.
  std::optional<Duration> after_signal(EventKind kind) const;

 private:
  bool has_usual_body(const Work& work) const;
  bool is_good(const Work& work) const;
  RequestClass fault_in(const Work& work) const;
  void excuse(std::size_t index, Excuse excuse);

  // In control.cpp.
  void excuse_overload();
  std::vector<std::size_t> in_need_of_control() const;
  void compare_with_control();

  const History* control_;
  std::vector<RequestClass> fates_;
  std::vector<std::optional<Excuse>> excuses_;
};

/// The drill whose traffic a control must repeat to speak for this history.
DrillName traffic_of(const History& history);

}  // namespace stopdrill
