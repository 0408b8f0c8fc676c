#include "drill/drills.hpp"
#include "drill/server.hpp"

namespace stopdrill::drills {
namespace {

/// Offers one more request on a connection that the draining target has left open, and then hangs up.
class FollowUp {
 public:
  FollowUp(Lifetime& life, Server& server)
      : life_(life),
        server_(server),
        begin_(life.loop, [this] { begin(); }),
        give_up_(life.loop, [this] { end(); }) {}

  void after(const Work& work) {
    invited_ = work.wire == Outcome::completed && !work.close_notice && !life_.recorder.history.proxied;
    begin_.set(0s);
  }

 private:
  void begin() {
    if (!invited_ || !server_.listener_closed()) return end();
    probe_ = server_.front().begin(readiness_probe(life_.scenario));
    probe_->on_done = [this] { give_up_.set(0s); };
    give_up_.set(50ms);
  }

  void end() {
    if (probe_ && probe_->work.reused && says_ready(life_.scenario, *probe_) && !probe_->work.close_notice)
      life_.recorder.note(EventKind::served_again);
    probe_.reset();
    server_.front().hang_up();
  }

  Lifetime& life_;
  Server& server_;
  std::unique_ptr<Exchange> probe_;
  Timer begin_;
  Timer give_up_;
  bool invited_ = false;
};

}  // namespace

/// Signals while requests are in their handlers, some of them on reused connections.
void handler(Lifetime& life) {
  const int count = life.scenario.concurrency;
  Server server(life);
  if (life.scenario.is_endless()) server.direct().hang_up();
  server.warm(std::min(count / 2, 4));
  life.pre_stop();

  FollowUp follow_up(life, server);
  server.load().keep_first([&](const Work& work) { follow_up.after(work); });
  if (!server.stage({.reuse = true}, count)) return;
  server.signal();
  server.keep_sending();
  server.await_exit();
}

}  // namespace stopdrill::drills
