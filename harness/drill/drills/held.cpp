#include "drill/drills.hpp"
#include "drill/server.hpp"
#include "history/thresholds.hpp"

namespace stopdrill::drills {
namespace {

ServerDriver::Way way_for(DrillName drill) {
  return drill == DrillName::head || drill == DrillName::download ? ServerDriver::Way::direct
                                                                  : ServerDriver::Way::usual;
}

std::vector<HoldKind> holds_of(DrillName drill) {
  if (drill == DrillName::twice)
    return {HoldKind::none, HoldKind::dependency, HoldKind::body, HoldKind::head};
  return {std::ranges::find(hold_kinds, drill, &HoldTraits::drill)->kind};
}

}  // namespace

/// Signals while we hold requests back: by a dependency's reply, a body, a head or a stalled reader.
void held(Lifetime& life) {
  ServerDriver server(life, way_for(life.order.name));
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
  const DrillName drill = life.order.controls.value_or(DrillName::handler);
  ServerDriver server(life, way_for(drill));
  server.direct().hang_up();
  // A body may depend on what came before, and in `keepalive` a request has its instance to itself.
  server.load().send({.close_after_head = life.scenario.is_endless()});
  life.await("the first answer", life.scenario.baseline_timeout(), [&] { return server.load().open() == 0; });
  const Instant until = Clock::now() + life.known.span + threshold::control_extra;
  // If that fails, the failure is what the control is there to show.
  server.stage({.close_after_head = life.scenario.is_endless(), .prefixes = life.known.prefixes},
               life.scenario.concurrency, holds_of(drill));
  server.release_holds();
  server.keep_sending(server.staged(), [until] { return Clock::now() < until; });
  server.await_answers();
  life.check_alive(life.instance());
}

}  // namespace stopdrill::drills
