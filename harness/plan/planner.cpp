#include "plan/planner.hpp"

#include "judge/round.hpp"

namespace stopdrill {
namespace {

class Planner {
 public:
  Planner(const Scenario& scenario, Offers offers, const RoundSpec& spec,
          std::span<const History* const> ended, std::span<const DrillSpec> started)
      : scenario_(scenario),
        spec_(spec),
        ended_(ended),
        started_(started),
        round_(Round::of(scenario, ended)),
        situation_{scenario, offers, prior_results()} {
    for (const History* history : ended) {
      const Round::Assessment& assessment = round_.assessments.at(history);
      situation_.ended.push_back({*history, assessment.mark == Mark::unproved, assessment.may_be_timer});
    }
    situation_.prior.longer_by =
        situation_.prior.idle_exit +
        (situation_.has_time_for_longer_work(round_.later_close) ? round_.later_close : 0s);
    situation_.proved = round_.proof != nullptr;
    situation_.failed = round_.verdict == Verdict::fail;
    situation_.decisive = round_.decisive;
    situation_.wants_longer_work = !is_decided() && situation_.has_time_for_longer_work(0s) &&
                                   std::ranges::any_of(situation_.ended, &EndedDrill::may_be_timer);
  }

  std::vector<PlannedDrill> run() && {
    if (is_hopeless()) return planned_;
    // The first instance starts alone, so it takes the longest drill, unless that would change shared state.
    if (!has_own_state(scenario_)) add_chosen([](const Drill& drill) { return drill.traits.is_baseline; });
    add_chosen([](const Drill& drill) { return !drill.needs_baseline; });
    add_follow_ups();
    if (spec_.stops && baseline()) {
      add_chosen([](const Drill& drill) { return drill.needs_baseline; });
      if (needs_fallback()) add_fallback();
    }
    if (planned_.empty() && started_.size() == ended_.size()) add_confirmations();
    return planned_;
  }

 private:
  const History* baseline() const {
    const auto found =
        std::ranges::find_if(ended_, [](const History* one) { return one->traits.is_baseline; });
    return found == ended_.end() ? nullptr : *found;
  }

  PriorResults prior_results() const {
    const Baseline& usual = round_.baseline;
    const IdleExit idle_exit = usual.idle_exit.value_or(IdleExit());
    const auto time_of = [first = baseline()](EventKind kind) {
      return first ? first->time_of(kind).value_or(0s) : 0s;
    };
    return {.answered = !usual.answers.empty(),
            .endless = usual.endless,
            .latency = usual.latency,
            .quickest = usual.quickest,
            .length = usual.length,
            .start_time = time_of(EventKind::ready) - time_of(EventKind::started),
            .exited = usual.idle_exit.has_value(),
            .idle_exit = idle_exit.longest(),
            .idle_after_close = idle_exit.since_close};
  }

  /// A worker whose log matched nothing, or never said "done", would only make us wait again.
  bool is_hopeless() const {
    return std::ranges::any_of(ended_, [&](const History* one) {
      return one->has_jobs() && (one->requests.empty() || !round_.baseline.problem.empty());
    });
  }

  bool is_named(const Drill& drill) const { return std::ranges::count(scenario_.drills, drill.name) > 0; }
  bool is_default_run() const { return scenario_.drills.empty() && !scenario_.all_drills; }
  bool applies(const Drill& drill) const {
    return obstacle_to(drill.name, scenario_).empty() && drill.suits(situation_);
  }

  bool is_chosen(const Drill& drill) const {
    if (drill.traits.is_baseline) return true;
    if (drill.traits.reloads) return spec_.reloads;
    const bool wanted =
        is_default_run() ? drill.by_default(scenario_) : scenario_.all_drills && drill.part_of_all;
    return spec_.stops && (is_named(drill) || (wanted && applies(drill)));
  }

  void add(const DrillSpec& spec, const PriorResults& prior) {
    if (!std::ranges::count(started_, spec) && !std::ranges::count(planned_, spec, &PlannedDrill::spec))
      planned_.push_back({spec, prior});
  }

  void add_chosen(bool (*is_due)(const Drill&)) {
    for (const Drill* drill : all_drills()) {
      if (!is_due(*drill) || !is_chosen(*drill)) continue;
      // During the start --at means something else, so there it applies only if the user asks for that drill.
      if (drill->follows_at && !scenario_.at.empty() && (!drill->traits.during_start || is_named(*drill))) {
        for (const Duration at : scenario_.at)
          add({drill->name, spec_.repeat, spec_.signal, at}, situation_.prior);
      } else {
        add({drill->name, spec_.repeat, spec_.signal}, situation_.prior);
      }
    }
  }

  bool is_decided() const {
    const auto shows_a_drain = [&](const History* one) {
      return drill_named(one->name).tests_handlers && round_.assessments.at(one).drain_shown;
    };
    return round_.decisive &&
           (!round_.proof || round_.verdict == Verdict::fail || std::ranges::any_of(ended_, shows_a_drain));
  }

  /// Whether nothing is decided, and no drill that is planned or running could change that.
  bool needs_fallback() const {
    const auto may_decide = [](const DrillSpec& spec) { return !drill_named(spec.name).traits.weaker_than; };
    return is_default_run() && scenario_.at.empty() && situation_.prior.answered && !is_decided() &&
           round_.wanted.empty() && planned_.empty() &&
           std::ranges::count_if(started_, may_decide) <=
               std::ranges::count_if(ended_, [&](const History* one) { return may_decide(*one); });
  }

  void add_fallback() {
    std::vector<const Drill*> ranked(all_drills().begin(), all_drills().end());
    std::ranges::sort(ranked, {}, &Drill::fallback_rank);
    for (const Drill* drill : ranked) {
      if (drill->fallback_rank == 0 || !planned_.empty() || !applies(*drill)) continue;
      if (drill->may_help ? drill->may_help(situation_)
                          : std::ranges::count(ended_, drill->name, &History::name) == 0)
        add({.name = drill->name,
             .repeat = spec_.repeat,
             .signal = spec_.signal,
             .longer = situation_.wants_longer_work && drill->tests_handlers},
            situation_.prior);
    }
  }

  bool deserves_retry(const EndedDrill& ended) const {
    const History& history = ended.history;
    if (history.event(EventKind::none_waiting)) return true;
    if (history.attempt >= last_attempt || round_.assessments.at(&history).mark == Mark::fail ||
        history.controls)
      return false;
    if (history.event(EventKind::stalled)) return ended.unproved;
    const auto own_rule = drill_named(history.name).deserves_retry;
    return own_rule && own_rule(ended, situation_);
  }

  bool deserves_longer(const EndedDrill& ended) const {
    if (ended.history.longer) return false;
    // A route's own latency cannot be made longer.
    if (ended.may_be_timer && situation_.wants_longer_work &&
        traffic_of(ended.history) != traits_of(HoldKind::none).drill)
      return true;
    const auto own_rule = drill_named(ended.history.name).deserves_longer;
    return own_rule && own_rule(ended, situation_);
  }

  void add_follow_ups() {
    for (const EndedDrill& ended : situation_.ended) {
      DrillSpec spec = ended.history;
      if (deserves_retry(ended))
        ++spec.attempt;
      else if (deserves_longer(ended))
        spec.longer = true;
      else
        continue;
      add(spec, situation_.prior);
    }
  }

  /// Adds the controls and second tries that the judge asks for.
  void add_confirmations() {
    for (const DrillSpec& spec : round_.wanted) {
      PriorResults prior = situation_.prior;
      if (spec.again) prior.pause = round_.handled_after;
      std::set<std::uint64_t> lengths;
      for (const History* history : ended_) {
        if (spec.controls != traffic_of(*history) || !history->event(EventKind::signal) ||
            history->requests.empty())
          continue;
        prior.span = std::max(prior.span, history->requests.back().sent - history->requests.front().sent);
        std::ranges::copy(round_.assessments.at(history).short_lengths,
                          std::inserter(lengths, lengths.end()));
      }
      prior.prefixes.assign(lengths.begin(), lengths.end());
      add(spec, prior);
    }
  }

  const Scenario& scenario_;
  const RoundSpec& spec_;
  const std::span<const History* const> ended_;
  const std::span<const DrillSpec> started_;
  const Round round_;
  Situation situation_;
  std::vector<PlannedDrill> planned_;
};

}  // namespace

std::vector<RoundSpec> rounds_of(const Scenario& scenario, Signal usual) {
  const auto is_reload = [](DrillName name) { return drill_named(name).traits.reloads; };
  const auto is_stop = [&](DrillName name) {
    return !is_reload(name) && !drill_named(name).traits.is_baseline;
  };
  const bool reloads = std::ranges::any_of(scenario.drills, is_reload);
  const bool stops = !reloads || scenario.all_drills || std::ranges::any_of(scenario.drills, is_stop);
  std::vector<Signal> signals = scenario.signals;
  if (!scenario.schedule.empty()) signals = {scenario.schedule.front().signal};
  if (signals.empty()) signals = {stops ? usual : Signal::hup};

  std::vector<RoundSpec> all;
  for (int repeat = 0; repeat < scenario.repeat; ++repeat) {
    for (const Signal signal : signals)
      all.push_back({repeat, signal, stops, !stops || (reloads && signal == Signal::hup)});
    if (stops && reloads && !std::ranges::count(signals, Signal::hup))
      all.push_back({repeat, Signal::hup, false, true});
  }
  return all;
}

std::vector<PlannedDrill> plan(const Scenario& scenario, Offers offers, const RoundSpec& round,
                               std::span<const History* const> ended, std::span<const DrillSpec> started) {
  return Planner(scenario, offers, round, ended, started).run();
}

}  // namespace stopdrill
