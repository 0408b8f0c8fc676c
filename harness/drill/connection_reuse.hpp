#pragma once

#include "drill/server_driver.hpp"

namespace stopdrill {

/// One client that goes on using its connection through the stop, as a browser or a proxy's pool does, until
/// the server closes it, marks it `Connection: close`, or the platform ends the traffic.
class ConnectionReuse {
 public:
  ConnectionReuse(ServerDriver& server)
      : server_(server), timer_(server.life.loop, [this] { send_next(); }) {}

  /// For `Load::send`: makes that request this client's.
  Load::Ended adopt_next() {
    timer_.clear();
    return [this](const Work& work) { after(work); };
  }

 private:
  void after(const Work& work) {
    // Behind nginx the connection that counts is the pooled one, which ends in a refusal.
    const bool proxied = server_.life.recorder.history.proxied;
    may_reuse_ = work.ending == Outcome::completed && (proxied || !work.close_notice);
    if (may_reuse_ && after_close_ && !proxied) server_.life.recorder.note_once(EventKind::served_again);
    timer_.set(may_reuse_ && server_.is_routed() ? server_.load().pacer().spacing() : 0s);
  }

  void send_next() {
    Load& load = server_.load();
    if (!may_reuse_ || !server_.is_routed() || server_.life.instance().gone() ||
        !server_.front().can_reuse() || load.pacer().has_sent_enough())
      return server_.front().close_idle();
    if (!server_.is_stopping()) return timer_.set(threshold::arrival_period);
    after_close_ = server_.listener_closed();
    load.pacer().count_extra();
    load.send({.reuse = true}, adopt_next());
  }

  ServerDriver& server_;
  Timer timer_;
  bool may_reuse_ = false;    ///< The last response allows another request.
  bool after_close_ = false;  ///< The listener had closed when the last request was sent.
};

}  // namespace stopdrill
