#include "drill/connection_reuse.hpp"

#include "drill/server_driver.hpp"
#include "history/thresholds.hpp"

namespace stopdrill {

ConnectionReuse::ConnectionReuse(ServerDriver& server)
    : server_(server), timer_(server.life.loop, [this] { send_next(); }) {}

Load::Ended ConnectionReuse::adopt_next() {
  timer_.clear();
  return [this](const Work& work) { after(work); };
}

void ConnectionReuse::after(const Work& work) {
  // Behind nginx the connection that counts is the pooled one, which ends in a refusal.
  const bool proxied = server_.life.recorder.history.proxied;
  may_reuse_ = work.ending == Outcome::completed && (proxied || !work.close_notice);
  if (may_reuse_ && after_close_ && !proxied) server_.life.recorder.note_once(EventKind::served_again);
  timer_.set(may_reuse_ && server_.is_routed() ? server_.load().pacer().spacing() : 0s);
}

void ConnectionReuse::send_next() {
  Load& load = server_.load();
  if (!may_reuse_ || !server_.is_routed() || server_.life.instance().gone() || !server_.front().can_reuse() ||
      load.pacer().has_sent_enough())
    return server_.front().close_idle();
  if (!server_.is_stopping()) return timer_.set(threshold::arrival_period);
  after_close_ = server_.listener_closed();
  load.pacer().count_extra();
  load.send({.reuse = true}, adopt_next());
}

}  // namespace stopdrill
