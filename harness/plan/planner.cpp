#include "plan/planner.hpp"

#include "history/thresholds.hpp"
#include "judge/round.hpp"

namespace stopdrill {
namespace {

bool is_named(const Scenario& scenario, DrillName drill) {
  return std::ranges::count(scenario.drills, drill) > 0;
}

class Planner {
 public:
  Planner(const Scenario& scenario, const Series& series, std::span<const History* const> ended,
          std::span<const DrillSpec> started)
      : scenario_(scenario),
        series_(series),
        ended_(ended),
        started_(started),
        round_(Round::of(scenario, ended)) {
    known_ = {round_.baseline.latency, round_.baseline.length};
    const IdleExit idle_exit = round_.baseline.idle_exit.value_or(IdleExit());
    known_.idle_exit = idle_exit.longest();
    known_.idle_after_close = idle_exit.since_close;
    if (const History* quiet = find(DrillName::quiet))
      known_.start_time =
          quiet->time_of(EventKind::ready).value_or(0s) - quiet->time_of(EventKind::started).value_or(0s);
  }

  std::vector<Step> run() && {
    if (is_hopeless()) return steps_;
    // The first instance starts alone, so it takes the longest drill. For a server that is `quiet`, where the
    // exit follows the whole of the work.
    if (has_own_state(scenario_)) add_if_chosen({DrillName::jobs});
    add(DrillName::quiet);
    if (series_.stops)
      add_if_chosen({DrillName::jobs, DrillName::handler, DrillName::routing, DrillName::keepalive,
                     DrillName::head, DrillName::frozen, DrillName::silent, DrillName::twice,
                     DrillName::rollout});
    if (series_.reloads) add(DrillName::reload);
    add_attempts();
    if (series_.stops && find(DrillName::quiet)) {
      add_if_chosen({DrillName::dependency, DrillName::upload, DrillName::download, DrillName::stuck,
                     DrillName::startup});
      add_next_hold();
    }
    if (steps_.empty() && started_.size() == ended_.size()) add_confirmations();
    return steps_;
  }

 private:
  const History* find(DrillName drill) const {
    const auto found = std::ranges::find(ended_, drill, &History::name);
    return found == ended_.end() ? nullptr : *found;
  }

  /// A worker whose log matched nothing, or never said "done", would only make us wait again.
  bool is_hopeless() const {
    return scenario_.is_worker() && (!round_.baseline.problem.empty() ||
                                     (find(DrillName::jobs) && find(DrillName::jobs)->requests.empty()));
  }

  bool applies(DrillName drill) const {
    if (drill == DrillName::startup) return true;
    if (scenario_.is_worker() || drill == DrillName::jobs)
      return scenario_.is_worker() && (drill == DrillName::jobs || drill == DrillName::twice);
    const bool finite = !round_.baseline.endless;
    const bool answers = !round_.baseline.answers.empty();
    switch (drill) {
      case DrillName::routing:
        return scenario_.routing_lag() > 0s;
      case DrillName::dependency:
        return !scenario_.dependencies.empty() && finite && answers;
      case DrillName::upload:
        return finite && answers && scenario_.request().method != "HEAD";
      case DrillName::download:
        return scenario_.is_http1() && round_.baseline.length >= threshold::least_download;
      case DrillName::head:
        return scenario_.is_http1();
      case DrillName::keepalive:
      case DrillName::frozen:
      case DrillName::stuck:
        return finite;
      default:
        return true;
    }
  }

  bool by_default() const { return scenario_.drills.empty() && !scenario_.all_drills; }

  bool is_chosen(DrillName drill) const {
    if (is_named(scenario_, drill)) return true;
    if (!applies(drill) || drill == DrillName::rollout) return false;
    if (!by_default()) return scenario_.all_drills;
    using enum DrillName;
    return drill == handler || drill == keepalive || drill == jobs || drill == routing ||
           drill == dependency || drill == download ||
           (drill == upload && scenario_.request().data && !scenario_.request().data->empty());
  }

  void add(const DrillSpec& order, const PriorResults& known) {
    if (!std::ranges::count(started_, order) && !std::ranges::count(steps_, order, &Step::order))
      steps_.push_back({order, known});
  }

  void add(DrillName drill) {
    DrillSpec order{drill, series_.repeat, series_.signal};
    const bool timed = drill == DrillName::handler || drill == DrillName::jobs || drill == DrillName::twice ||
                       (drill == DrillName::startup && is_named(scenario_, drill));
    if (!timed || scenario_.at.empty()) return add(order, known_);
    for (const Duration at : scenario_.at) {
      order.at = at;
      add(order, known_);
    }
  }

  void add_if_chosen(std::initializer_list<DrillName> drills) {
    for (const DrillName drill : drills)
      if (is_chosen(drill)) add(drill);
  }

  /// A download shows that responses are flushed, but not what happens to a running handler.
  bool is_decided() const {
    const auto shows_a_drain = [&](const History* one) {
      return one->name != DrillName::download && round_.assessments.at(one).drain_shown;
    };
    return round_.decisive &&
           (!round_.proof || round_.verdict == Verdict::fail || std::ranges::any_of(ended_, shows_a_drain));
  }

  /// While nothing is decisive, tries the holds one after another.
  void add_next_hold() {
    if (!by_default() || !scenario_.at.empty() || is_decided() || !round_.wanted.empty() || !steps_.empty())
      return;
    const auto may_decide = [](const DrillSpec& order) {
      return order.name != DrillName::keepalive && order.name != DrillName::routing;
    };
    if (std::ranges::count_if(started_, may_decide) >
        std::ranges::count_if(ended_, [&](auto* one) { return may_decide(*one); }))
      return;
    if (round_.baseline.answers.empty()) return;
    DrillSpec order{.repeat = series_.repeat, .signal = series_.signal, .longer = wants_longer_work()};
    for (const DrillName drill : {DrillName::upload, DrillName::head}) {
      order.name = drill;
      if (applies(drill) && !find(drill)) return add(order, known_);
    }
    // A target that goes on listening after the lag can be given late work, which may prove but cannot fail.
    order.name = DrillName::handler;
    if (order.longer &&
        std::ranges::any_of(ended_, [&](const History* one) { return listens_past_lag(*one); }))
      add(order, known_);
    if (steps_.empty() && !round_.decisive && applies(DrillName::frozen)) add(DrillName::frozen);
  }

  /// Whether work that outlasts an idle exit, after some other work, would end within the grace period.
  bool has_time_for_longer_work(Duration other) const {
    const Duration needed = other + known_.idle_exit + scenario_.hold_time() + round_.baseline.quickest;
    return needed + threshold::brief_step < scenario_.grace_after_hook(scenario_.pre_stop.sleep);
  }

  /// Whether a timer could explain a drain that was seen.
  bool wants_longer_work() const {
    const auto may_be_timer = [&](const History* one) { return round_.assessments.at(one).may_be_timer; };
    return !is_decided() && has_time_for_longer_work(0s) && std::ranges::any_of(ended_, may_be_timer);
  }

  /// With no balancer to end the traffic, a client would use an idle connection that the target leaves open.
  bool leaves_idle_connection(const History& history) const {
    // If nothing kept it busy, it exited before that could show.
    const bool unseen = history.name == DrillName::keepalive && scenario_.is_http1() && round_.proof &&
                        history.exit && history.exit->after < threshold::same_moment;
    return (unseen || history.event(EventKind::idle_left_open)) && !history.longer && !history.again &&
           !scenario_.routing_lag() && round_.baseline.idle_exit && !round_.baseline.answers.empty() &&
           round_.verdict != Verdict::fail &&
           has_time_for_longer_work(round_.baseline.quickest + known_.idle_exit + threshold::closing_race);
  }

  bool can_be_held_longer(const History& history) const {
    return !history.longer && round_.assessments.at(&history).may_be_timer &&
           traffic_of(history) != DrillName::handler;
  }

  bool listens_past_lag(const History& history) const {
    const auto closed = history.time_of(EventKind::listener_closed);
    return history.name == DrillName::handler && round_.assessments.at(&history).may_be_timer &&
           scenario_.routing_lag() && closed &&
           *closed - threshold::closing_race > history.time_of(EventKind::routing_ended);
  }

  bool deserves_another_attempt(const History& history) const {
    if (history.event(EventKind::none_waiting)) return true;
    const Mark mark = round_.assessments.at(&history).mark;
    if (history.attempt >= last_attempt || mark == Mark::fail || history.controls) return false;
    if (history.event(EventKind::stalled)) return mark == Mark::unproved;
    const auto ended_with_signal = [&](const Work& work) {
      return !history.is_in_flight(work) || work.ended - threshold::least_drain < history.drain_began();
    };
    const bool too_late = !history.at && std::ranges::all_of(history.requests, ended_with_signal);
    const bool missed = !history.setup_failure.empty() ||
                        (mark == Mark::unproved && (too_late || history.name == DrillName::rollout));
    if (history.name == DrillName::handler || history.name == DrillName::rollout)
      return missed && std::ranges::any_of(history.requests, [](const Work& work) {
               return work.ending == Outcome::completed && work.ended - work.sent >= threshold::catchable;
             });
    // Thawed, one thread may answer before another takes the signal that kills them both.
    return history.name == DrillName::frozen && !round_.decisive && history.exit &&
           history.exit->signal == history.signal &&
           std::ranges::count(history.requests, Outcome::completed, &Work::ending) > 0;
  }

  void add_attempts() {
    for (const History* history : ended_) {
      DrillSpec order = *history;
      if (deserves_another_attempt(*history))
        ++order.attempt;
      else if ((can_be_held_longer(*history) && wants_longer_work()) || leaves_idle_connection(*history))
        order.longer = true;
      else
        continue;
      add(order, known_);
    }
  }

  void add_confirmations() {
    for (const DrillSpec& order : round_.wanted) {
      PriorResults known = known_;
      if (order.again) known.pause = round_.handled_after;
      for (const History* history : ended_) {
        if (order.controls != traffic_of(*history) || !history->event(EventKind::signal) ||
            history->requests.empty())
          continue;
        known.span = std::max(known.span, history->requests.back().sent - history->requests.front().sent);
        std::ranges::copy(round_.assessments.at(history).short_lengths, std::back_inserter(known.prefixes));
      }
      std::ranges::sort(known.prefixes);
      known.prefixes.erase(std::unique(known.prefixes.begin(), known.prefixes.end()), known.prefixes.end());
      add(order, known);
    }
  }

  const Scenario& scenario_;
  const Series& series_;
  std::span<const History* const> ended_;
  std::span<const DrillSpec> started_;
  Round round_;
  PriorResults known_;
  std::vector<Step> steps_;
};

}  // namespace

std::vector<Series> series_of(const Scenario& scenario, Signal usual) {
  const bool reloads = is_named(scenario, DrillName::reload);
  const bool stops =
      !reloads || scenario.all_drills || std::ranges::any_of(scenario.drills, [](DrillName one) {
        return one != DrillName::reload && one != DrillName::quiet;
      });
  std::vector<Signal> signals = scenario.signals;
  if (!scenario.schedule.empty()) signals = {scenario.schedule.front().signal};
  if (signals.empty()) signals = {stops ? usual : Signal::hup};

  std::vector<Series> all;
  for (int repeat = 0; repeat < scenario.repeat; ++repeat) {
    for (const Signal signal : signals)
      all.push_back({repeat, signal, stops, !stops || (reloads && signal == Signal::hup)});
    if (stops && reloads && !std::ranges::count(signals, Signal::hup))
      all.push_back({repeat, Signal::hup, false, true});
  }
  return all;
}

std::vector<Step> plan(const Scenario& scenario, const Series& series, std::span<const History* const> ended,
                       std::span<const DrillSpec> started) {
  return Planner(scenario, series, ended, started).run();
}

}  // namespace stopdrill
