#pragma once

#include "history/thresholds.hpp"
#include "judge/catalogue_programs.hpp"

namespace stopdrill {

using threshold::at_once;
using threshold::same_moment;

/// Whether one timer could have given both times. A long timer is often polled, so it may be a tenth out.
bool about_equal(Duration one, Duration other);

/// What the histories show about one finding.
struct Clues {
  Clues(const Result& result, const Finding& finding);

  const Result& result;
  const Scenario& scenario;
  const JudgedDrill& drill_index;
  FindingId id;
  Exit exit;              ///< Blank if the witness did not exit.
  const Process* server;  ///< Null if its processes were out of sight.
  Runtime runtime;        ///< Whose advice fits: the program if we know it, or else its language.
  std::string signal;     ///< `SIGTERM`.

  // Each is Time::max() if it never happened.
  Time signalled;
  Time killed;
  Time closed;  ///< The listener.

  /// The work that the finding is about. For a finding about the exit, all that was lost.
  std::vector<const JudgedWork*> lost;
  /// The drill that sent the same signal with no work in flight; null if there is none.
  const JudgedDrill* quiet;

  bool is(std::initializer_list<FindingId> ids) const { return std::ranges::find(ids, id) != ids.end(); }
  /// Whether the finding is about work that the target had begun, and did not finish properly.
  bool is_cut_work() const;
  /// Whether it was killed with its listener still open.
  bool kept_listening() const;
  bool died_of_signal() const;
  /// The processes beside the server that were still running at the kill.
  std::vector<const Process*> surviving_children() const;

  /// From the signal to the first loss of work that was then in flight.
  std::optional<Duration> cut_after() const;
  bool cut_at_once() const { return cut_after().value_or(Duration::max()) < at_once; }
  /// How long it takes to exit with no work, if it does so without SIGKILL.
  std::optional<Duration> idle_exit() const;
  /// A request that completed with no signal; null if there is none.
  const JudgedWork* undisturbed() const;

  /// False if nothing was lost.
  bool all_lost(auto test) const {
    return !lost.empty() && std::ranges::all_of(lost, [&](const JudgedWork* work) { return test(*work); });
  }
  bool any_lost(auto test) const {
    return std::ranges::any_of(lost, [&](const JudgedWork* work) { return test(*work); });
  }
  /// Among the drills that sent the witness's signal to stop the target.
  bool any_drill(auto test) const {
    return std::ranges::any_of(result.drills, [&](const JudgedDrill& drill) {
      return drill.signal == drill_index.signal && drill.exit && test(drill);
    });
  }
};

/// From the signal to the first loss of work that was then in flight.
std::optional<Duration> first_cut_in(const JudgedDrill& drill);

}  // namespace stopdrill
