#include "drill/reuse.hpp"

#include "drill/server.hpp"
#include "history/thresholds.hpp"

namespace stopdrill {

ConnectionReuse::ConnectionReuse(Lifetime& life, ServerDriver& server)
    : life_(life), server_(server), timer_(life.loop, [this] { send_next(); }) {}

void ConnectionReuse::take_next() {
  timer_.clear();
  server_.load().keep_next([this](const Work& work) { after(work); });
}

void ConnectionReuse::after(const Work& work) {
  // Behind nginx the connection that counts is the pooled one, which ends in a refusal.
  const bool proxied = life_.recorder.history.proxied;
  invited_ = work.ending == Outcome::completed && (proxied || !work.close_notice);
  if (invited_ && after_close_ && !proxied) life_.recorder.note_once(EventKind::served_again);
  timer_.set(invited_ && server_.is_routed() ? server_.load().spacing() : 0s);
}

void ConnectionReuse::send_next() {
  Load& load = server_.load();
  if (!invited_ || !server_.is_routed() || life_.instance().gone() || !server_.front().can_reuse() ||
      load.has_sent_enough())
    return server_.front().hang_up();
  if (!server_.is_stopping()) return timer_.set(threshold::arrival_period);
  after_close_ = server_.listener_closed();
  take_next();
  load.send_another({.reuse = true});
}

}  // namespace stopdrill
