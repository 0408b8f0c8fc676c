#include "drill/drills.hpp"
#include "drill/server.hpp"
#include "history/thresholds.hpp"
#include "text/error.hpp"

namespace stopdrill::drills {
namespace {

/// Throws if the answer shows that the route wants another protocol.
void check_protocol(Lifetime& life, const Exchange& exchange) {
  const Scenario& scenario = life.scenario;
  const Work& work = exchange.work;
  if (scenario.is_endless()) return;
  if (work.status == 426 && scenario.request().expect_status.empty())
    throw cannot_run(scenario.request().path + " answers 426 Upgrade Required: give --protocol websocket");
  if (work.event_stream && !exchange.done() && !scenario.timeout &&
      life.recorder.now() - threshold::endless_stream > work.answered)
    throw cannot_run(scenario.request().path + " is a text/event-stream that is still open after " +
                     show(threshold::endless_stream) +
                     ": give --protocol sse, or "
                     "--timeout if it ends by itself");
}

}  // namespace

/// Takes the baseline, then signals with nothing in flight.
void quiet(Lifetime& life) {
  const Scenario& scenario = life.scenario;
  ServerDriver server(life);
  server.direct().hang_up();
  const RequestOptions ask{.reuse = scenario.is_http2(), .close_after_head = scenario.is_endless()};
  const Exchange& first = server.load().send(ask);
  server.load().send(ask);
  const bool answered = life.await("the baseline, for " + show(scenario.baseline_timeout()) + " at most",
                                   scenario.baseline_timeout(), [&] {
                                     check_protocol(life, first);
                                     return server.load().open() == 0;
                                   });
  if (!answered)
    life.recorder.history.setup_failure =
        "the baseline was still open after " + show(scenario.baseline_timeout());
  if (!answered || !life.brief.stops) return;

  server.close_proxy();
  // Lets the target see that we have hung up. If it has died of the requests, that takes longer to show.
  if (first.work.ending == Outcome::completed)
    life.await(
        "the target to be idle", threshold::becomes_idle, [&] { return life.instance().is_idle(); },
        threshold::first_look);
  else
    life.pause("the target to be idle", threshold::death_shows);
  server.pre_stop();
  server.signal();
  server.await_exit();
  server.try_restart();
}

}  // namespace stopdrill::drills
