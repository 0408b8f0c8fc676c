#pragma once

#include <span>

#include "supervisor/supervisor.hpp"

namespace stopdrill {

class Lifetime;
class ServerDriver;
class WorkerDriver;

/// What earlier drills found out that a later one needs.
struct PriorResults {
  // The baseline.
  bool answered = false;
  bool endless = false;      ///< The work is a stream that only the shutdown ends.
  Duration latency{};        ///< Until the response began.
  Duration quickest{};       ///< The shortest time that a request took.
  std::uint64_t length = 0;  ///< Of the body.
  Duration start_time{};

  bool exited = false;          ///< An idle instance has been seen to exit.
  Duration idle_exit{};         ///< From the signal to that exit.
  Duration idle_after_close{};  ///< The part of that after its listener closed.
  /// How much longer a `longer` drill keeps its work: an idle exit, and any delay of the close that was seen.
  Duration longer_by{};

  Duration pause{};  ///< For a second try: how long to wait after readiness.
  /// For a control: how long the drills in doubt kept sending, and the lengths of their short bodies.
  Duration span{};
  std::vector<std::uint64_t> prefixes;
};

/// A drill that is to be run, with what it needs to know.
struct PlannedDrill {
  DrillSpec spec;
  PriorResults prior;
};

/// What an instance turned out to need, once it was ready.
struct PortUse {
  bool ignores_port = false;  ///< It listens elsewhere than on the port that it was given.
  bool exclusive = false;     ///< It holds a port or path that a second instance would want too.
};

/// What a drill is given, and how it reports back.
struct DrillContext {
  const Scenario& scenario;
  const Target& target;
  const Guardian& guardian;
  const Cancel& cancel;
  const PlannedDrill planned;
  const bool stops;          ///< The drill's signal stops the target, rather than reloading it.
  const Signal stop_signal;  ///< What does stop it.
  const bool ignores_port;   ///< As an earlier instance did.
  const Waiting waiting;
  const std::function<void(PortUse)> ready;
};

/// A drill that has ended, and what the judge has made of it so far.
struct EndedDrill {
  const History& history;
  bool unproved;      ///< It shows no fault, but did not reach its state.
  bool may_be_timer;  ///< Its work completed, but a timer could explain that.
};

/// What the planner knows when it picks the next drills of a round.
struct Situation {
  const Scenario& scenario;
  Offers offers;
  PriorResults prior;
  std::vector<EndedDrill> ended;
  bool proved = false;
  bool failed = false;
  bool decisive = false;           ///< More drills could not change the verdict.
  bool wants_longer_work = false;  ///< A timer could explain every drain that was seen.

  /// Whether work that outlasts an idle exit, after some `other` work, would end within the grace period.
  bool has_time_for_longer_work(Duration other) const;
};

/// A way to put work in a known state and stop the instance. Each is defined in a file of drills/.
struct Drill {
  DrillName name;
  DrillTraits traits;

  // What it needs.
  /// Why the scenario's options rule it out, or empty. Naming the drill is then an error.
  const char* (*obstacle)(const Scenario&) = [](const Scenario&) { return ""; };
  /// Whether the target and its baseline offer what it needs. If not, it runs only when it is named.
  bool (*suits)(const Situation&) = [](const Situation&) { return true; };
  bool needs_baseline = false;  ///< It cannot start before that has ended.
  bool needs_proxy = false;

  // When it runs, if the user does not name it.
  bool (*by_default)(const Scenario&) = [](const Scenario&) { return false; };
  bool part_of_all = true;
  /// While a default run is not decisive, the drills with a rank are tried in its order, if they `may_help`.
  int fallback_rank = 0;
  bool (*may_help)(const Situation&) = nullptr;  ///< By default, if it has not run yet.
  /// Whether chance spoiled an attempt, so that another may do better.
  bool (*deserves_retry)(const EndedDrill&, const Situation&) = nullptr;
  /// Whether it should run again with `longer`, for a reason of its own.
  bool (*deserves_longer)(const EndedDrill&, const Situation&) = nullptr;

  // What it does.
  bool follows_at = false;     ///< It runs once for each --at.
  bool sends_few = false;      ///< It ignores -c.
  bool tests_handlers = true;  ///< A pass says what happens to a handler that is running.
  void (*on_server)(ServerDriver&) = nullptr;
  void (*on_worker)(WorkerDriver&) = nullptr;
};

/// For `by_default`.
inline bool always(const Scenario& /*scenario*/) { return true; }

/// Whether its route is slow enough to be caught in flight, unless the machine is busy.
bool has_slow_route(const History& history);

/// For `Drill::obstacle` and `Drill::suits`.
inline const char* unless_http1(const Scenario& scenario) {
  return scenario.is_http1() ? "" : "works only with http and https";
}
inline bool responses_end(const Situation& situation) { return !situation.prior.endless; }

/// Whether instances of the scenario leave each other's state alone, as far as its options show.
bool has_own_state(const Scenario& scenario);

/// The longest first.
std::span<const Drill* const> all_drills();
const Drill& drill_named(DrillName name);

/// Why a scenario cannot have the drill, as the rest of a sentence about it. Empty if it can.
std::string obstacle_to(DrillName name, const Scenario& scenario);

/// Runs the drill that the lifetime is for.
void run_drill(Lifetime& life);

}  // namespace stopdrill
