#include "drill/listener_watch.hpp"

#include "history/thresholds.hpp"

namespace stopdrill {

ListenerWatch::ListenerWatch(Lifetime& life, Address listener, Client& client)
    : life_(life), listener_(std::move(listener)), client_(client), timer_(life.loop, [this] { watch(); }) {}

void ListenerWatch::watch() {
  const auto& signalled = life_.supervisor().signalled();
  const bool just_signalled = signalled && Clock::now() - *signalled < threshold::quick_looks_for / 2;
  const bool fast = !is_closed() && just_signalled;
  client_.idle_connections();
  timer_.set(fast ? threshold::quick_look : threshold::listener_look);
}

bool ListenerWatch::is_closed() {
  Sockets* sockets = life_.instance().sockets();
  if (closed_ || !sockets) return closed_;
  Recorder& recorder = life_.recorder;
  const Time before = recorder.now();
  sockets->refresh();
  // A container's sockets are seen from inside, where its own address is not the one that we use.
  closed_ = !sockets->listening(local_address(listener_));
  if (!closed_) {
    seen_open_ = before;
    return false;
  }
  const auto& gone = life_.instance().gone();
  if (seen_open_) recorder.note_at(*seen_open_, EventKind::listener_open);
  recorder.note_at(gone ? recorder.at(*gone) : recorder.now(), EventKind::listener_closed);
  return true;
}

}  // namespace stopdrill
