// Keeps new connections coming through the routing lag, which runs from the start of the pre-stop hook.
#include "drill/server_driver.hpp"

namespace stopdrill::drills {
namespace {

/// Checks readiness at intervals once the signal has been sent, as a balancer would.
class HealthChecks {
 public:
  explicit HealthChecks(ServerDriver& server)
      : server_(server), timer_(server.life.loop, [this] { next(); }) {
    if (!server.scenario.ready.empty()) timer_.set(threshold::health_period);
  }

  std::optional<Time> last_ready;

 private:
  void next() {
    if (probe_ && !probe_->done()) return timer_.set(threshold::health_period);
    if (probe_ && !says_ready(server_.scenario, *probe_)) {
      server_.life.recorder.note_at(probe_->work.ended, EventKind::unready);
      return;
    }
    if (probe_) last_ready = probe_->work.sent;
    RequestOptions options = readiness_probe(server_.scenario);
    options.reuse = options.keep = false;
    probe_ = server_.direct().begin(options);
    timer_.set(threshold::health_period);
  }

  ServerDriver& server_;
  std::unique_ptr<Exchange> probe_;
  Timer timer_;
};

void steps(ServerDriver& server) {
  server.start(ProxyUse::without_pool);
  server.keep_sending();
  server.run_hook([&] { return !server.load().is_arriving() && server.load().open() == 0; });
  server.signal();
  HealthChecks checks(server);
  server.await_end();
  if (checks.last_ready) server.life.recorder.note_at(*checks.last_ready, EventKind::stayed_ready);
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
