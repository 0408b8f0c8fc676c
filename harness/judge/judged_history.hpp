#pragma once

#include <algorithm>

#include "judge/body_comparison.hpp"

namespace stopdrill {

/// What the rules of evidence make of one request.
enum class RequestClass {
  good,
  excused,
  needs_control,  ///< It went wrong, and a control must show whether the shutdown is the cause.
  // The rest are losses.
  lost_without_evidence,  ///< Nothing shows whether the target had read it.
  cut_with_orphans,       ///< Cut when we killed the orphans.
  reset_in_backlog,       ///< Sent before the signal, and lost unread.
  dropped,
  truncated,
  turned_away,  ///< Not served, though the platform still sent it.
  wrong_status,
  wrong_body,
};

using Requests = std::vector<const Work*>;

/// One history with the class of each of its requests: what a check looks at.
struct JudgedHistory {
  const Scenario& scenario;
  const Baseline& baseline;
  const BodyComparison& bodies;
  const History& history;
  const Stop stop;
  /// It was killed while it worked through a queue, which only our own requests had made too long.
  bool overloaded = false;

  /// `control` is the same traffic with no signal, if that has run.
  JudgedHistory(const Scenario& scenario, const Baseline& baseline, const BodyComparison& bodies,
                const History& history, const History* control);

  Requests with(RequestClass kind) const { return select(classes_, kind); }
  Requests with(Excuse excuse) const { return select(excuses_, excuse); }
  bool has(RequestClass kind) const { return std::ranges::count(classes_, kind) > 0; }
  /// `work` must be one of the history's own requests.
  Ruling ruling(const Work& work) const;
  /// Whether a response that was cut is known to be the start of a whole one.
  bool is_proved_cut(const Work& work) const;

  /// `SIGTERM`
  std::string signal() const { return "SIG" + name_of(history.signal); }
  /// The time from the signal to an event.
  std::optional<Duration> after_signal(EventKind kind) const;

 private:
  Requests select(const auto& values, auto wanted) const {
    Requests found;
    for (std::size_t i = 0; i < values.size(); ++i)
      if (values[i] == wanted) found.push_back(&history.requests[i]);
    return found;
  }
  bool is_good(const Work& work) const;
  RequestClass fault_in(const Work& work) const;
  void excuse(std::size_t index, Excuse excuse);

  // In control.cpp.
  void excuse_overload();
  std::vector<std::size_t> in_need_of_control() const;
  void compare_with_control();

  const History* control_;
  std::vector<RequestClass> classes_;
  std::vector<std::optional<Excuse>> excuses_;
};

/// The drill whose traffic a control must repeat to be comparable with this history.
DrillName traffic_of(const History& history);

}  // namespace stopdrill
