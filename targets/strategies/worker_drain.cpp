// Right: start no new job, but stay subscribed until the running ones are done and acknowledged.
// What was sent ahead and never started goes back to the queue at the disconnect.

#include "queue/worker.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"
#include "system/signals.hpp"

namespace stopdrill::target {

int worker_drain(const Options& options) {
  catch_stop_signals();
  Broker broker(options);
  Worker worker(broker, options, Acknowledge::when_done);
  worker.work();

  worker.finish_jobs();
  broker.disconnect();
  log("drained");
  return 0;
}

}  // namespace stopdrill::target
