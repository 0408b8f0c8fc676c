#include "drill/drills.hpp"
#include "drill/server.hpp"
#include "history/thresholds.hpp"

namespace stopdrill::drills {
namespace {

/// Notes if an idle connection is still open a moment after the listener has closed, and then calls back.
class IdleWatch {
 public:
  IdleWatch(Lifetime& life, ServerDriver& server, Duration not_before, std::function<void()> left_open)
      : life_(life),
        server_(server),
        left_open_(std::move(left_open)),
        timer_(life.loop, [this] { look(); }) {
    if (life.scenario.is_http1()) timer_.set(not_before);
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

  Lifetime& life_;
  ServerDriver& server_;
  std::function<void()> left_open_;
  Timer timer_;
};

/// Where nothing can be kept busy, idle connections are still worth a test.
bool make_one_busy(Lifetime& life, ServerDriver& server, const RequestOptions& ask,
                   const std::vector<HoldKind>& holds) {
  const bool busy = !server.stage_for_stop(ask, 1, holds);
  if (!life.recorder.history.event(EventKind::hook_began)) server.pre_stop();
  return busy;
}

/// The target leaves an idle connection open, so a client may use it. That request comes shortly
/// before the target would exit without it, and is still open then.
void use_the_idle_one(Lifetime& life) {
  ServerDriver server(life, ServerDriver::Way::direct);
  server.direct().hang_up();
  RequestOptions probe = readiness_probe(life.scenario);
  probe.holdable = true;
  run_probe(server.direct(), probe, Clock::now() + life.scenario.baseline_timeout(), life.instance());
  // A quick route is held, as in `upload`. A slow one needs no body of ours.
  const PriorResults& known = life.known;
  std::vector<HoldKind> holds{HoldKind::body, HoldKind::head};
  if (known.latency >= threshold::settling + threshold::least_drain)
    holds.insert(holds.begin(), HoldKind::none);
  const bool is_slow = make_one_busy(life, server, {}, holds) && server.staged().hold == HoldKind::none;

  Load& load = server.load();
  const Duration takes = is_slow ? known.latency : life.scenario.hold_time();
  server.signal(/*for_ever=*/true);
  Timer release(life.loop, [&] { load.release_oldest(); });
  if (!is_slow) release.set(takes);
  const Duration when =
      is_slow ? std::max(takes + known.idle_after_close, known.idle_exit) - takes / 2 : takes / 2;
  const IdleWatch watch(life, server, when, [&] {
    load.release_after(takes + known.idle_exit, takes);
    load.send({.hold = is_slow || !server.direct().can_hold(HoldKind::body) ? HoldKind::none : HoldKind::body,
               .reuse = true});
  });
  server.await_exit();
}

}  // namespace

/// Signals with one connection idle and one busy, and hangs up on neither. The idle one is the readiness
/// check's.
void keepalive(Lifetime& life) {
  if (life.order.longer) return use_the_idle_one(life);
  const auto& chosen = life.scenario.drills;
  ServerDriver server(life);
  // No body is invented here: one that the route ignores would stay on the connection, and pass for the start
  // of another request.
  const bool busy = make_one_busy(life, server, {.keep = true}, {HoldKind::none, HoldKind::head});
  server.signal();
  const IdleWatch watch(life, server, 0s, [] {});
  // Otherwise `handler` sees to this.
  if (busy && !chosen.empty() && !std::ranges::count(chosen, DrillName::handler)) server.keep_sending();
  server.await_exit();
  // Steady traffic keeps a target alive that exits at its first idle moment. With little traffic it goes in
  // the lag.
  if (!life.scenario.routing_lag() || !server.is_routed()) return;
  server.load().send({});
  server.await_answers();
}

}  // namespace stopdrill::drills
