// Signals with the readiness check's connection idle and another one busy, and hangs up on neither.
#include "drill/server_driver.hpp"

namespace stopdrill::drills {
namespace {

/// Notes if an idle connection is still open a moment after the listener has closed, and then calls back.
class IdleWatch {
 public:
  IdleWatch(ServerDriver& server, Duration not_before, std::function<void()> left_open)
      : server_(server), left_open_(std::move(left_open)), timer_(life_.loop, [this] { look(); }) {
    if (life_.scenario.is_http1()) timer_.set(not_before);
  }

 private:
  void look() {
    if (!server_.listener_closed()) return timer_.set(threshold::listener_look);
    const Time due =
        life_.recorder.history.time_of(EventKind::listener_closed).value_or(0s) + threshold::settling;
    if (life_.recorder.now() < due) return timer_.set(life_.recorder.instant(due));
    if (!server_.direct().can_reuse() || life_.instance().ending()) return;
    life_.recorder.note(EventKind::idle_left_open);
    left_open_();
  }

  ServerDriver& server_;
  Lifetime& life_ = server_.life;
  std::function<void()> left_open_;
  Timer timer_;
};

/// Where nothing can be kept busy, idle connections are still worth a test.
bool make_one_busy(ServerDriver& server, const Staging& staging) {
  const bool busy = !server.stage_for_stop(staging);
  if (!server.life.recorder.history.event(EventKind::hook_began)) server.run_hook();
  return busy;
}

void steps(ServerDriver& server) {
  const auto& chosen = server.scenario.drills;
  server.start(ProxyUse::as_configured, /*keep_probe=*/true);
  // No body is invented here: one that the route ignores would pass for the start of another request.
  // A server with one thread reads nothing while the idle connection is open, so the wait is short.
  const bool busy = make_one_busy(server, {.holds = {HoldKind::none, HoldKind::head},
                                           .request = {.keep = true},
                                           .patience = threshold::slow_step,
                                           .renewed_in_hook = false});
  server.signal();
  const IdleWatch watch(server, 0s, [] {});
  // Otherwise `handler` does this.
  if (busy && !chosen.empty() && !std::ranges::count(chosen, DrillName::handler)) server.keep_sending();
  server.await_end();
  // Steady traffic would hide a target that exits at its first idle moment, even during the lag.
  if (!server.scenario.routing_lag() || !server.is_routed()) return;
  server.load().send({});
  server.await_answers();
}

/// With no balancer to end the traffic, a client would use an idle connection that the target leaves open.
bool may_leave_idle_connection(const EndedDrill& ended, const Situation& situation) {
  const History& history = ended.history;
  const PriorResults& prior = situation.prior;
  // If nothing kept it busy, it exited before that could show.
  const bool unseen = situation.scenario.is_http1() && situation.proved && history.exit &&
                      history.exit->after < threshold::same_moment;
  return (unseen || history.event(EventKind::idle_left_open)) && !history.again &&
         !situation.scenario.routing_lag() && prior.exited && prior.answered && !situation.failed &&
         situation.has_time_for_longer_work(prior.quickest + prior.idle_exit + threshold::closing_race);
}

/// Sends a request on the idle connection, timed to be open when the target would exit without it.
void use_the_idle_one(ServerDriver& server) {
  Lifetime& life = server.life;
  server.start(ProxyUse::never);
  RequestOptions probe = readiness_probe(life.scenario);
  probe.holdable = true;
  run_probe(server.direct(), probe, Clock::now() + life.scenario.baseline_timeout(), life.instance());
  // A quick route is held, as in `upload`. A slow one needs no body of ours.
  const PriorResults& prior = life.prior;
  std::vector<HoldKind> holds{HoldKind::body, HoldKind::head};
  if (prior.latency >= threshold::settling + threshold::least_drain)
    holds.insert(holds.begin(), HoldKind::none);
  const bool is_slow = make_one_busy(server, {holds}) && server.staged().hold == HoldKind::none;

  Load& load = server.load();
  const Duration takes = is_slow ? prior.latency : life.scenario.hold_time();
  server.signal(/*keep_holding=*/true);
  Timer release(life.loop, [&held = load.held().all()] {
    if (!held.empty()) held.front()->release();
  });
  if (!is_slow) release.set(takes);
  const Duration when =
      is_slow ? std::max(takes + prior.idle_after_close, prior.idle_exit) - takes / 2 : takes / 2;
  const IdleWatch watch(server, when, [&] {
    load.release_after(takes + prior.idle_exit, takes);
    const bool by_body = !is_slow && server.direct().can_hold(HoldKind::body);
    load.send({.hold = by_body ? HoldKind::body : HoldKind::none, .reuse = true});
  });
  server.await_end();
}

/// Where a route's time varies, that request may come after the other has ended, or end before it.
bool was_mistimed(const EndedDrill& ended, const Situation& situation) {
  const auto& sent = ended.history.requests;
  if (!ended.history.longer || sent.empty() || sent[0].is_held()) return false;
  if (sent.size() > 1 && sent[1].ending == Outcome::completed)
    return sent[1].ended < sent[0].ended + threshold::settling;
  return sent[0].ended - sent[0].sent < situation.prior.latency * 3 / 4;
}

}  // namespace

extern const Drill keepalive{
    .name = DrillName::keepalive,
    .traits = {.leaves_open = OpenConnection::idle, .weaker_than = DrillName::handler},
    .suits = responses_end,
    .by_default = always,
    .deserves_retry = was_mistimed,
    .deserves_longer = may_leave_idle_connection,
    .sends_few = true,
    .on_server =
        [](ServerDriver& server) { server.life.spec.longer ? use_the_idle_one(server) : steps(server); },
};

}  // namespace stopdrill::drills
