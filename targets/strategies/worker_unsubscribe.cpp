// Wrong, though tutorials teach it. On UNSUBSCRIBE, ActiveMQ takes back every message that is not yet
// acknowledged, and it ignores the late ACKs in silence: each running job is run again elsewhere.

#include "queue/worker.hpp"
#include "strategies/strategies.hpp"
#include "system/log.hpp"
#include "system/signals.hpp"

namespace stopdrill::target {

int worker_unsubscribe(const Options& options) {
  catch_stop_signals();
  Broker broker(options);
  Worker worker(broker, options, Acknowledge::when_done);
  worker.work();

  broker.unsubscribe();
  worker.finish_jobs();
  broker.disconnect();
  log("drained");
  return 0;
}

}  // namespace stopdrill::target
