#include "judge/stop.hpp"

#include "history/thresholds.hpp"

namespace stopdrill {

Stop::Stop(const Scenario& scenario, const History& history)
    : scenario(scenario),
      history(history),
      settling(scenario.protocol == Protocol::grpc ? threshold::grpc_settling : threshold::settling),
      lag_(scenario.routing_lag()),
      queued_(history.event(EventKind::queued) != nullptr) {
  const auto at = [&](EventKind kind) { return history.time_of(kind).value_or(never); };
  const Time signalled = at(EventKind::signal);
  began = std::min(at(EventKind::hook_began), signalled);
  notified = scenario.pre_stop.sleep > 0s ? signalled : began;
  drain = history.drain_began().value_or(never);
  tested_from = history.traits.spans_hook ? began : drain;
  closed = at(EventKind::listener_closed);
  open_until = std::min(at(EventKind::listener_open), closed);
  killed = at(EventKind::killed);
  exited = at(EventKind::exited);
  hook_ended_ = at(EventKind::hook_ended);
  if (hook_ended_ != never)
    skipped_ = std::max<Duration>(scenario.pre_stop.sleep - (hook_ended_ - began), 0s);
}

bool Stop::is_routed(const Work& work) const {
  const Duration since_began = work.sent - began + (work.sent >= hook_ended_ ? skipped_ : 0s);
  return !lag_ || history.traits.keeps_serving || (*lag_ > 0s && since_began < *lag_);
}

bool Stop::is_within_lag(const Work& work) const {
  return history.traits.keeps_serving || (lag_ && work.sent >= began && is_routed(work));
}

bool Stop::is_late(const Work& work) const {
  // If the hook made it stop, we cannot know at which moment of the hook.
  const bool by_hook = drain < history.time_of(EventKind::signal);
  return work.sent >= (by_hook ? notified : drain);
}

bool Stop::was_read(const Work& work) const {
  // Behind a proxy we count reads, so with several queues we may credit the wrong one. A reset shows that.
  return work.read && !work.unprocessed && !(queued_ && work.upstream_reset);
}

bool Stop::is_under_way(const Work& work) const {
  return work.withheld() != Withheld::head && !has_invented_body(work) && work.read && work.ended >= drain &&
         *work.read <= drain - settling;
}

bool Stop::has_invented_body(const Work& work) const {
  const auto& data = scenario.request(work.request).data;
  return work.withheld() == Withheld::body && scenario.protocol != Protocol::grpc && (!data || data->empty());
}

}  // namespace stopdrill
