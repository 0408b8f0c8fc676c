// Takes the baseline, then signals with nothing in flight.
#include <filesystem>
#include "drill/server_driver.hpp"
#include "drill/worker_driver.hpp"
#include "os/process_limit.hpp"

namespace stopdrill::drills {
namespace {

/// Throws if the answer shows that the route wants another protocol.
void check_protocol(Lifetime& life, const Exchange& exchange) {
  const Scenario& scenario = life.scenario;
  const Work& work = exchange.work;
  if (scenario.is_endless()) return;
  if (work.status == 426 && scenario.request(work.request).expect_status.empty())
    throw cannot_run(scenario.request(work.request).path +
                     " answers 426 Upgrade Required: give --protocol websocket");
  if (work.event_stream && !exchange.done() && !scenario.timeout &&
      life.recorder.now() - threshold::endless_stream > work.answered)
    throw cannot_run(scenario.request(work.request).path +
                     " is a text/event-stream that is still open after " + show(threshold::endless_stream) +
                     ": give --protocol sse, or "
                     "--timeout if it ends by itself");
}

/// If a stop that we did not force has left a socket file behind, tries whether the target can start again.
void try_restart(ServerDriver& server) {
  Lifetime& life = server.life;
  const History& history = life.recorder.history;
  const bool forced =
      history.event(EventKind::killed) || history.event(EventKind::swept) || history.signal == Signal::kill;
  if (std::error_code gone; forced || !std::filesystem::is_socket(life.socket_file(), gone)) return;
  life.environment().run_before(life.scenario.start_timeout);
  const auto next = life.environment().start(true);
  try {
    await_readiness(life, *next, *server.open_direct(find_listener(life, life.environment(), *next).address));
  } catch (const OutOfProcesses&) {
    throw;
  } catch (const Error&) {
    life.dependencies().check();
    life.recorder.note(EventKind::restart_failed, life.socket_file());
    return;
  }
  // A kill could leave a lock in the way of the next drill.
  life.supervise(*next)->stop_unrecorded(history.signal);
}

void on_server(ServerDriver& server) {
  Lifetime& life = server.life;
  const Scenario& scenario = life.scenario;
  server.start();
  const RequestOptions request{.reuse = scenario.is_http2(), .close_after_head = scenario.is_endless()};
  const Exchange& first = server.load().send(request);
  server.load().send(request);
  const bool answered = life.await("the baseline, for " + show(scenario.baseline_timeout()) + " at most",
                                   scenario.baseline_timeout(), [&] {
                                     check_protocol(life, first);
                                     return server.load().open() == 0;
                                   });
  if (!answered)
    life.recorder.history.setup_failure =
        "the baseline was still open after " + show(scenario.baseline_timeout());
  if (!answered || !life.context.stops) return;

  if (server.proxy()) server.proxy()->close();
  // Lets the target see that we have hung up. If it has died of the requests, that takes longer to show.
  if (first.work.ending == Outcome::completed)
    life.await(
        "the target to be idle", threshold::becomes_idle, [&] { return life.instance().is_idle(); },
        threshold::first_look);
  else
    life.pause("the target to be idle", threshold::death_shows);
  server.run_hook();
  server.signal();
  server.await_end();
  try_restart(server);
}

void on_worker(WorkerDriver& worker) {
  Lifetime& life = worker.life;
  worker.start(1);
  if (!worker.await_first_start() || !worker.await_first_end()) return;
  // Its acknowledgement follows the log line.
  life.pause("the worker to be idle", threshold::job_settling);
  life.supervisor().run_hook({});
  life.supervisor().signal();
  life.await_exit();
  life.check_cleanup();
}

}  // namespace

extern const Drill quiet{
    .name = DrillName::quiet,
    .traits = {.is_baseline = true},
    .by_default = always,
    .sends_few = true,
    .on_server = on_server,
    .on_worker = on_worker,
};

}  // namespace stopdrill::drills
