// Keeps new connections coming through the routing lag, which runs from the start of the pre-stop hook.
#include "drill/server_driver.hpp"

namespace stopdrill::drills {
namespace {

/// Checks readiness at intervals once the signal has been sent, as a balancer would.
class HealthChecks {
 public:
  explicit HealthChecks(ServerDriver& server)
      : life_(server.life), server_(server), timer_(life_.loop, [this] { next(); }) {
    if (!life_.scenario.ready.empty()) timer_.set(threshold::health_period);
  }

  void record() {
    if (last_ready_) life_.recorder.note_at(*last_ready_, EventKind::stayed_ready);
  }

 private:
  void next() {
    if (probe_ && probe_->done() && says_ready(life_.scenario, *probe_)) last_ready_ = probe_->work.sent;
    if (probe_ && probe_->done() && !says_ready(life_.scenario, *probe_)) {
      life_.recorder.note_at(probe_->work.ended, EventKind::unready);
      return;
    }
    if (!probe_ || probe_->done()) {
      RequestOptions options = readiness_probe(life_.scenario);
      options.reuse = options.keep = false;
      probe_ = server_.direct().begin(options);
    }
    timer_.set(threshold::health_period);
  }

  Lifetime& life_;
  ServerDriver& server_;
  std::unique_ptr<Exchange> probe_;
  Timer timer_;
  std::optional<Time> last_ready_;
};

void steps(ServerDriver& server) {
  server.start(ProxyUse::without_pool);
  server.keep_sending();
  server.run_hook([&] { return !server.load().is_arriving() && server.load().open() == 0; });
  server.signal();
  HealthChecks checks(server);
  server.await_end();
  checks.record();
}

const char* unless_lagging(const Scenario& scenario) {
  return scenario.routing_lag() > 0s ? "" : "needs a lag above 0: give --lag, or --platform kubernetes";
}

}  // namespace

extern const Drill routing{
    .name = DrillName::routing,
    .traits = {.spans_hook = true, .weaker_than = DrillName::handler},
    .obstacle = unless_lagging,
    .by_default = always,
    .on_server = steps,
};

}  // namespace stopdrill::drills
