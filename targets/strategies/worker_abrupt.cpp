// Wrong twice: with no handler the signal cuts the running jobs in half, and since they were
// acknowledged on receipt, the broker never sends them again.

#include "queue/worker.hpp"
#include "strategies/strategies.hpp"

namespace stopdrill::target {

int worker_abrupt(const Options& options) {
  Broker broker(options);
  Worker worker(broker, options, Acknowledge::on_receipt);
  worker.work();
  return 0;
}

}  // namespace stopdrill::target
