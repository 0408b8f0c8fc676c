// Sends another drill's traffic for a little longer, and no signal. It runs only when the judge asks for it.
#include "drill/server_driver.hpp"

namespace stopdrill::drills {
namespace {

void steps(ServerDriver& server) {
  Lifetime& life = server.life;
  const HoldKind hold = std::ranges::find(hold_kinds, life.spec.controls, &HoldTraits::drill)->kind;
  const bool endless = server.scenario.is_endless();
  server.start_for(hold);
  server.load().let_queue_grow();
  // A body may depend on what came before, and in `keepalive` a request has its instance to itself.
  server.load().send({.close_after_head = endless});
  life.await("the first answer", server.scenario.baseline_timeout(),
             [&] { return server.load().open() == 0; });
  const Instant until = Clock::now() + life.prior.span + threshold::control_extra;
  // If that fails, the failure is what the control is there to show.
  server.stage(
      {{hold}, server.scenario.concurrency, {.close_after_head = endless, .prefixes = life.prior.prefixes}});
  server.release_holds();
  server.keep_sending(server.staged(), [until] { return Clock::now() < until; });
  server.await_answers();
  life.check_alive(life.instance());
}

}  // namespace

extern const Drill control{
    .name = DrillName::control,
    .part_of_all = false,
    .on_server = steps,
};

}  // namespace stopdrill::drills
