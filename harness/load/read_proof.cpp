#include "load/read_proof.hpp"

#include "history/thresholds.hpp"

namespace stopdrill {

ReadProof::ReadProof(Setup setup)
    : setup_(std::move(setup)),
      settling_(!setup_.recorder.history.has_socket_evidence ? threshold::settling_unseen
                : setup_.scenario.protocol == Protocol::grpc ? threshold::grpc_settling
                                                             : threshold::settling) {
  if (setup_.proxy && setup_.sockets)
    for (const Socket& socket : setup_.sockets->connections(setup_.server))
      other_connections_.push_back(socket.inode);
}

void ReadProof::add(Exchange& exchange) {
  ++unread_;
  unsettled_.push_back(&exchange);
  if (setup_.proxy) open_.push_back(&exchange);
}

void ReadProof::look() {
  const Time began = setup_.recorder.now();
  if (setup_.sockets) setup_.sockets->refresh();
  const auto needs_a_count = [&](const Exchange* one) {
    const auto counted = counted_.find(one);
    return !one->done() && !one->work.read &&
           (counted == counted_.end() || last_look_ - counted->second >= settling_);
  };
  if (setup_.proxy && setup_.sockets && !setup_.scenario.is_endless() &&
      std::ranges::any_of(unsettled_, needs_a_count))
    count_reads();
  unread_ = 0;
  std::erase_if(unsettled_, [&](Exchange* exchange) { return exchange->done() || settle(*exchange); });
  last_look_ = began;
}

/// Says whether it has been open for a settling time since it was read.
bool ReadProof::settle(Exchange& exchange) {
  Work& work = exchange.work;
  const bool has_evidence = setup_.recorder.history.has_socket_evidence;
  // Our socket shows only what a proxy has read, and an endless stream begins only with its response.
  const bool by_answer = setup_.proxy || setup_.scenario.is_endless();
  if (!work.read && (by_answer ? work.answered.has_value() : exchange.is_proved_read(setup_.sockets)))
    mark_read(work, setup_.recorder.now());
  if (work.read) counted_.erase(&exchange);
  if ((work.read || !has_evidence) && last_look_ - work.read.value_or(work.sent) >= settling_)
    work.settled = last_look_;
  unread_ += !work.read && has_evidence && !counted_.contains(&exchange);
  return work.settled.has_value();
}

void ReadProof::mark_read(Work& work, Time at) {
  work.read = at;
  last_read_ = std::max(last_read_, at);
}

/// A proxy gives each request a connection to itself, in order, and a backlog is served in order. So if n of
/// those connections hold unread bytes, the target has read all but the n newest open requests.
void ReadProof::count_reads() {
  // A pooled connection that has yet to get its request looks like one whose request was read.
  if (!setup_.proxy->is_idle()) return;
  // With TLS the first two segments are the handshake.
  const std::uint32_t least_segments = setup_.scenario.tls ? 3 : 1;
  std::size_t consumed = 0, waiting = 0;
  for (const Socket& socket : setup_.sockets->connections(setup_.server))
    if (socket.inode == 0 || !std::ranges::count(other_connections_, socket.inode))
      ++(socket.consumed() && socket.segments.value_or(least_segments) >= least_segments ? consumed
                                                                                         : waiting);

  std::erase_if(open_, [](const Exchange* exchange) { return exchange->done(); });
  for (std::size_t place = 0; place < open_.size(); ++place) {
    Work& work = open_[place]->work;
    // The two counts are not taken at one instant, so a request counts as read only if that lasts.
    if (place + waiting >= open_.size()) {
      counted_.erase(open_[place]);
      if (!work.read && last_look_ - work.sent > settling_) setup_.recorder.note_once(EventKind::queued);
    } else if (place < consumed && !work.read) {
      const Time since = counted_.try_emplace(open_[place], setup_.recorder.now()).first->second;
      last_read_ = std::max(last_read_, since);
      if (last_look_ - since >= settling_) mark_read(work, since);
    }
  }
}

Time ReadProof::next_look(Duration cost) const {
  // Looking must not starve the traffic or the other drills, nor be so rare as to miss a request.
  const bool reading = last_look_ - last_read_ < threshold::quick_looks_for;
  const Time soonest = last_look_ + std::max(reading ? threshold::quick_look : threshold::slow_look,
                                             cost + std::min<Duration>(3 * cost, threshold::slowest_look));
  Time next = unread_ > 0 ? soonest : Time::max();
  for (const Exchange* exchange : unsettled_) {
    if (const auto counted = counted_.find(exchange); counted != counted_.end())
      next = std::min(next, std::max(counted->second + settling_, soonest));
    else if (exchange->work.read || unread_ == 0)
      next = std::min(next, exchange->work.read.value_or(exchange->work.sent) + settling_);
  }
  // Above 64 pending requests, poll the sockets in batches.
  return unsettled_.size() > 64 ? std::max(next, soonest) : next;
}

}  // namespace stopdrill
