#include "drill/load.hpp"

#include "launch/nginx.hpp"
#include "os/processes.hpp"

namespace stopdrill {
namespace {

/// Reading a request does not start its handler; this much later it has.
Duration settling_time(const Scenario& scenario, bool witnessed) {
  if (!witnessed) return 100ms;
  return scenario.protocol == Protocol::grpc ? 50ms : 20ms;
}

}  // namespace

Load::Load(Lifetime& life, Client& client, Address server)
    : life_(life),
      client_(client),
      server_(std::move(server)),
      // The server's end of a Unix connection lives in its client's network namespace, not a container's.
      own_sockets_(server_.is_unix() && life.recorder.history.container ? Sockets::of() : nullptr),
      sockets_(own_sockets_ ? own_sockets_.get() : life.instance().sockets()),
      settling_(settling_time(life.scenario, life.recorder.history.witnessed)),
      timer_(life.loop, [this] { tick(); }) {
  if (client.route.explain && sockets_)
    for (const Socket& socket : sockets_->connections(server_)) bystanders_.push_back(socket.inode);
}

Exchange& Load::send(Ask ask) {
  const bool kept = on_kept_ && all_.empty();
  ask.keep |= kept;
  Exchange& exchange = *all_.emplace_back(client_.begin(ask));
  exchange.on_done = [this, &exchange, kept] {
    --open_;
    // With several backlogs the count may credit the wrong request; a reset shows that this one lay unread.
    if (Work& work = exchange.work; queued_ && Nginx::was_reset(work))
      work.read = work.settled = std::nullopt;
    if (kept && on_kept_) on_kept_(exchange.work);
    if (on_done) on_done(exchange);
  };
  ++open_;
  ++unread_;
  wake_at(exchange.work.sent + 200us);
  unsettled_.push_back(&exchange);
  if (ask.hold != Hold::none) held_.push_back(&exchange);
  return exchange;
}

void Load::tick() {
  const Time began = life_.recorder.now();
  const Duration work_before = thread_time();
  due_ = Time::max();
  if (sockets_) sockets_->refresh();
  prove();
  release();
  last_tick_ = began;
  if (routed_) arrive();

  // Looking at sockets must not starve the traffic or the other drills, nor be so rare as to miss a request.
  const Duration cost = thread_time() - work_before;
  const Duration poll =
      std::max<Duration>(began - last_read_ < 200ms ? 500us : 2ms, cost + std::min<Duration>(3 * cost, 50ms));
  Time next = Time::max();
  if (unread_ > 0) next = began + poll;
  for (const Exchange* exchange : unsettled_)
    if (exchange->work.read || unread_ == 0)
      next = std::min(next, exchange->work.read.value_or(exchange->work.sent) + settling_);
  // A crowd settles a few at a time, and a look for each few would cost more than the wait.
  if (unsettled_.size() > 64) next = std::max(next, began + poll);
  if (releasing_since_ && !held_.empty())
    next = std::min(next, std::max(*releasing_since_, held_.front()->work.sent) + hold_);
  if (routed_) next = std::min(next, began + 5ms);
  if (next != Time::max()) wake_at(next);
}

void Load::wake_at(Time time) {
  const Time now = life_.recorder.now();
  if (due_ <= time) return;
  due_ = std::max(time, now);
  timer_.set(life_.recorder.instant(due_));
}

void Load::mark_read(Work& work) {
  if (!work.read) work.read = last_read_ = life_.recorder.now();
}

void Load::prove() {
  const bool witnessed = life_.recorder.history.witnessed;
  const bool proxied = client_.route.explain != nullptr;
  // An endless stream is under way only once the application has answered.
  const bool endless = life_.scenario.is_endless();
  const bool by_answer = proxied || endless;
  const auto needs_a_look = [&](const Exchange* one) {
    return !one->done() && (!one->work.read || last_tick_ - *one->work.read >= settling_);
  };
  if (proxied && !endless && sockets_ && std::ranges::any_of(unsettled_, needs_a_look)) prove_by_count();
  unread_ = 0;
  std::erase_if(unsettled_, [&](Exchange* exchange) {
    Work& work = exchange->work;
    if (exchange->done()) return true;
    if (!work.read && (by_answer ? work.answered.has_value() : exchange->prove(sockets_))) mark_read(work);
    // The loop has taken in all that happened up to the last tick, so the request was open then.
    if ((work.read || !witnessed) && last_tick_ - work.read.value_or(work.sent) >= settling_)
      work.settled = last_tick_;
    unread_ += !work.read && witnessed;
    return work.settled.has_value();
  });
}

/// nginx opens one connection for each request, in order, and a backlog is served in order. So if the target
/// has read n of those connections, it has read the n oldest open requests.
void Load::prove_by_count() {
  // With TLS the first two flights are the handshake.
  const std::uint32_t least_segments = life_.scenario.tls ? 3 : 1;
  std::size_t consumed = 0, waiting = 0;
  for (const Socket& socket : sockets_->connections(server_))
    if (socket.inode == 0 || !std::ranges::count(bystanders_, socket.inode))
      ++(socket.consumed() && socket.segments.value_or(least_segments) >= least_segments ? consumed
                                                                                         : waiting);
  const std::size_t not_waiting = open_ - std::min(open_, waiting);

  while (first_open_ < all_.size() && all_[first_open_]->done()) ++first_open_;
  std::size_t place = 0;
  for (std::size_t i = first_open_; i < all_.size(); ++i) {
    Work& work = all_[i]->work;
    if (all_[i]->done()) continue;
    // The two counts are not taken at one instant, so a mark stands only if it lasts until it is settled.
    if (place < std::min(consumed, not_waiting))
      mark_read(work);
    else if (place >= not_waiting && !work.settled && !work.answered)
      work.read.reset();
    queued_ |= !work.read && last_tick_ - work.sent > settling_;
    ++place;
  }
}

void Load::keep_arriving(const Ask& ask, std::function<bool()> routed) {
  arrival_ = ask;
  routed_ = std::move(routed);
  last_turn_ = life_.recorder.now();
  next_arrival_ = life_.recorder.now() + 25ms;
  wake_at(life_.recorder.now());
}

void Load::arrive() {
  const Scenario& scenario = life_.scenario;
  const bool capped = !scenario.is_safe();
  const bool over = !routed_() || (capped && arrivals_ >= most_unsafe_arrivals);
  const Time now = life_.recorder.now();
  if (now - std::exchange(last_turn_, now) > 45ms + 50us * open_) last_stall_ = now;
  if (over) {
    routed_ = nullptr;
    // The last arrivals are those that show whether it waits for what it accepts, unless we chose the end.
    if (life_.recorder.note(EventKind::routing_ended) - 100ms < last_stall_ && !is_deploy(life_.order.name))
      life_.recorder.note(EventKind::stalled);
    return;
  }
  // The number beyond -c is bounded too, so that a large -c stays within our descriptors.
  const auto concurrency = static_cast<std::size_t>(scenario.concurrency);
  if (now < next_arrival_ || open_ >= std::min(4 * concurrency, concurrency + 256)) return;
  send(arrival_);
  // Half of the capped number is spread over all the time that the target may yet take.
  const Duration longest = scenario.grace_period() + scenario.routing_lag().value_or(0s);
  const bool sparing = capped && ++arrivals_ > most_unsafe_arrivals / 2;
  next_arrival_ = std::max(next_arrival_, now - 5ms) +
                  std::max<Duration>(25ms, sparing ? longest / (most_unsafe_arrivals / 2) : 0s);
}

void Load::release_after(Duration span) {
  releasing_since_ = life_.recorder.now();
  hold_ = span;
  wake_at(life_.recorder.now());
}

void Load::release() {
  const Time now = life_.recorder.now();
  std::erase_if(held_, [&](Exchange* exchange) {
    if (releasing_since_ && now >= std::max(*releasing_since_, exchange->work.sent) + hold_)
      exchange->release();
    return exchange->done() || exchange->work.released;
  });
}

bool Load::pins(std::uint64_t length) {
  return sockets_ &&
         std::ranges::any_of(held_, [&](Exchange* exchange) { return exchange->pins(*sockets_, length); });
}

void Load::leave_streams() {
  for (const auto& exchange : all_) exchange->leave();
}

void Load::record() {
  routed_ = nullptr;
  on_done = nullptr;
  on_kept_ = nullptr;
  History& history = life_.recorder.history;
  history.requests.reserve(all_.size());
  for (const auto& exchange : all_) {
    exchange->abandon();
    history.requests.push_back(exchange->work);
    if (exchange->prefixes.size() > history.prefixes.size()) history.prefixes = exchange->prefixes;
  }
}

}  // namespace stopdrill
