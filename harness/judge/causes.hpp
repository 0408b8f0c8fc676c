#pragma once

#include "advice/catalogue.hpp"
#include "history/thresholds.hpp"

// Each rule knows one kind of cause, and names it only if the facts show it.
namespace stopdrill {

/// Whether one timer could explain both times. Programs often poll a long timer, so they may differ by a
/// tenth.
bool about_equal(Duration one, Duration other);

/// How long after the signal a target did something. A busy machine adds to the measured time, because both
/// the target and stopdrill wait for a processor. Only a target that we saw asleep has certainly waited.
struct Delay {
  Delay() = default;
  Delay(const JudgedDrill& drill, Duration measured);

  Duration measured{};
  Duration certain{};  ///< The part that a busy machine cannot explain.

  bool is_at_once() const { return certain < threshold::at_once; }
  /// Whether one timer could explain both.
  bool matches(const Delay& other) const;
};

/// From the signal to the first loss of work that was in flight at the signal.
std::optional<Delay> first_cut_in(const JudgedDrill& drill);

bool is_late_exit(FindingId id);

/// What the histories show about one finding.
struct FindingFacts {
  FindingFacts(const Result& result, const Finding& finding);

  const Result& result;
  const Scenario& scenario;
  const JudgedDrill& drill;  ///< The one that the finding describes.
  const JudgedDrill* quiet;  ///< The one that sent the same signal with no work in flight; may be null.
  FindingId id;
  bool has_jobs;                ///< The work is jobs, not requests.
  bool signal_reaches_all;      ///< The platform signals every process, not only the main one.
  const Process* server;        ///< Null if we could not see its processes.
  Runtime runtime;              ///< The program if we recognise it, otherwise its language.
  const KnownProgram* program;  ///< Null if `runtime` has no file in advice/programs/.

  // Each is Time::max() if it never happened.
  Time signalled;
  Time killed;
  Time closed;  ///< When the listener closed.

  /// The work that the finding is about. For a finding about the exit, all the work that was lost.
  std::vector<const JudgedWork*> lost;
  std::optional<Delay> cut;  ///< Until the first loss of such work that was in flight at the signal.
  Exit exit;                 ///< Blank if the target did not exit.
  Delay exit_delay;
  std::optional<Delay> idle_exit;  ///< Of `quiet`, if it exited without SIGKILL.

  bool is(std::initializer_list<FindingId> ids) const { return std::ranges::find(ids, id) != ids.end(); }
  /// Whether the finding is about work that the target had begun, and did not finish properly.
  bool is_cut_work() const;
  bool cut_at_once() const { return cut && cut->is_at_once(); }
  /// Whether it was killed with its listener still open.
  bool kept_listening() const { return id == FindingId::killed && closed >= killed; }
  bool died_of_signal() const;
  bool ends_at_exit(const JudgedWork& work) const;
  /// The quickest request that completed with no signal; null if there is none.
  const JudgedWork* undisturbed() const;
  /// The last signal, if there were several; otherwise null.
  const Event* second_signal() const;

  /// The shell or npm that got the signal instead of the server; null if there is none.
  const Process* wrapper() const;
  /// A child that does the lost work and has no handler for the signal; null if there is none.
  const Process* child_without_handler() const;
  /// The processes other than the server that were still running at SIGKILL.
  std::vector<const Process*> surviving_children() const;
  /// How many of those held the listener.
  std::size_t surviving_workers() const;

  /// False if nothing was lost.
  bool all_lost(auto test) const {
    return !lost.empty() && std::ranges::all_of(lost, [&](const JudgedWork* work) { return test(*work); });
  }
  bool any_lost(auto test) const {
    return std::ranges::any_of(lost, [&](const JudgedWork* work) { return test(*work); });
  }
  /// Tests all the work of `drill`, lost or not.
  bool any_work(auto test) const { return std::ranges::any_of(drill.requests, test); }
  /// Tests the drills that stopped the target with the same signal as `drill`.
  bool any_drill(auto test) const {
    return std::ranges::any_of(result.drills, [&](const JudgedDrill& other) {
      return other.signal == drill.signal && other.exit && test(other);
    });
  }
};

/// The names of the sections in advice/causes/ that describe a cause; empty if a rule does not apply. An
/// empty name is skipped, so that a rule can add a section only in some cases.
using Cause = std::vector<std::string>;

using CauseRule = Cause (*)(const FindingFacts&);

// The first rule that names a cause wins. The lists are tried in this order.

/// Which signal came, when, and to which process.
std::vector<CauseRule> signal_rules();
/// What delayed the exit, made it abnormal, or was left behind.
std::vector<CauseRule> exit_rules();
/// How a target that got the signal, and was not killed, lost its work.
std::vector<CauseRule> loss_rules();

/// A cause whose fix is to end the endless streams.
Cause with_fix_for_streams(const FindingFacts& facts, const std::string& name);

/// Sets the finding's `cause`, `fix` and `runtime`.
void write_cause(const FindingFacts& facts, const Cause& cause, Finding& finding);

/// Gives a finding its cause and its fix. A cause is named only if the histories show it. Otherwise the text
/// says that it is not established, and lists the candidates.
void diagnose(const Result& result, Finding& finding);

}  // namespace stopdrill
