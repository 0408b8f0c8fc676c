#include "drill/drills.hpp"
#include "drill/server.hpp"

namespace stopdrill::drills {
namespace {

Server::Way way_for(Drill drill) {
  return drill == Drill::head || drill == Drill::download ? Server::Way::direct : Server::Way::usual;
}

bool stage_as(Drill drill, Server& server, Ask ask, int count) {
  if (drill == Drill::twice)
    return server.stage_any(ask, count, {Hold::none, Hold::dependency, Hold::body, Hold::head});
  ask.hold = std::ranges::find(holds, drill, &HoldDrill::drill)->hold;
  return server.stage(ask, count);
}

}  // namespace

/// Signals while we hold requests back: by a dependency's reply, a body, a head or a stalled reader.
void held(Lifetime& life) {
  Server server(life, way_for(life.order.name));
  server.direct().hang_up();
  life.pre_stop();
  if (!stage_as(life.order.name, server, {}, life.scenario.concurrency)) return;
  server.signal();
  server.keep_sending();
  server.await_exit();
}

/// Sends another drill's traffic for a second longer, and no signal.
void control(Lifetime& life) {
  const Drill drill = life.order.controls.value_or(Drill::handler);
  Server server(life, way_for(drill));
  server.direct().hang_up();
  const Instant until = Clock::now() + life.known.span + 1s;
  stage_as(drill, server, {.brief = life.scenario.is_endless(), .prefixes = life.known.prefixes},
           life.scenario.concurrency);
  // Whatever came of that is what the control is there to show.
  life.recorder.history.unstaged.clear();
  server.release_holds();
  server.keep_sending(server.staged(), [until] { return Clock::now() < until; });
  server.await_answers();
  life.check_alive(life.instance());
}

}  // namespace stopdrill::drills
