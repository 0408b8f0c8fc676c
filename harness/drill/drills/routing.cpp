#include "drill/drills.hpp"
#include "drill/server.hpp"
#include "history/thresholds.hpp"

namespace stopdrill::drills {
namespace {

/// Checks readiness at intervals once the signal has been sent, as a balancer would.
class HealthChecks {
 public:
  HealthChecks(Lifetime& life, ServerDriver& server)
      : life_(life), server_(server), timer_(life.loop, [this] { next(); }) {
    if (!life.scenario.ready.empty()) timer_.set(threshold::health_period);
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
      RequestOptions ask = readiness_probe(life_.scenario);
      ask.reuse = ask.keep = false;
      probe_ = server_.direct().begin(ask);
    }
    timer_.set(threshold::health_period);
  }

  Lifetime& life_;
  ServerDriver& server_;
  std::unique_ptr<Exchange> probe_;
  Timer timer_;
  std::optional<Time> last_ready_;
};

}  // namespace

/// Keeps new connections coming through the routing lag, which runs from the start of the pre-stop hook.
void routing(Lifetime& life) {
  ServerDriver server(life, ServerDriver::Way::fresh);
  server.direct().hang_up();
  server.keep_sending();
  server.pre_stop([&] { return !server.load().arriving() && server.load().open() == 0; });
  server.signal();
  HealthChecks checks(life, server);
  server.await_exit();
  checks.record();
}

}  // namespace stopdrill::drills
