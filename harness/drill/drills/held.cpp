#include "drill/drills.hpp"
#include "drill/server.hpp"
#include "history/thresholds.hpp"

namespace stopdrill::drills {
namespace {

Server::Way way_for(Drill drill) {
  return drill == Drill::head || drill == Drill::download ? Server::Way::direct : Server::Way::usual;
}

std::vector<Hold> holds_of(Drill drill) {
  if (drill == Drill::twice) return {Hold::none, Hold::dependency, Hold::body, Hold::head};
  return {std::ranges::find(holds, drill, &HoldDrill::drill)->hold};
}

}  // namespace

/// Signals while we hold requests back: by a dependency's reply, a body, a head or a stalled reader.
void held(Lifetime& life) {
  Server server(life, way_for(life.order.name));
  server.direct().hang_up();
  server.reuse_a_connection();
  if (!server.reached(server.stage_for_stop({}, life.scenario.concurrency, holds_of(life.order.name))))
    return;
  server.signal();
  server.keep_sending();
  server.await_exit();
}

/// Sends another drill's traffic for a little longer, and no signal.
void control(Lifetime& life) {
  const Drill drill = life.order.controls.value_or(Drill::handler);
  Server server(life, way_for(drill));
  server.direct().hang_up();
  // A body may depend on what came before, and in `keepalive` a request has its instance to itself.
  server.load().send({.brief = life.scenario.is_endless()});
  life.await("the first answer", life.scenario.baseline_timeout(), [&] { return server.load().open() == 0; });
  const Instant until = Clock::now() + life.known.span + threshold::control_extra;
  // If that fails, the failure is what the control is there to show.
  server.stage({.brief = life.scenario.is_endless(), .prefixes = life.known.prefixes},
               life.scenario.concurrency, holds_of(drill));
  server.release_holds();
  server.keep_sending(server.staged(), [until] { return Clock::now() < until; });
  server.await_answers();
  life.check_alive(life.instance());
}

}  // namespace stopdrill::drills
