#include "drill/load.hpp"

#include "history/thresholds.hpp"
#include "os/processes.hpp"

namespace stopdrill {
namespace {

Duration settling_time(const Scenario& scenario, bool has_socket_evidence) {
  if (!has_socket_evidence) return threshold::settling_unseen;
  return scenario.protocol == Protocol::grpc ? threshold::grpc_settling : threshold::settling;
}

}  // namespace

Load::Load(Lifetime& life, Client& client, Address server, Nginx* nginx)
    : life_(life),
      client_(client),
      nginx_(nginx),
      server_(std::move(server)),
      // The server's end of a Unix connection lives in its client's network namespace, not a container's.
      own_sockets_(server_.is_unix() && life.recorder.history.container ? Sockets::of() : nullptr),
      sockets_(own_sockets_ ? own_sockets_.get() : life.instance().sockets()),
      settling_(settling_time(life.scenario, life.recorder.history.has_socket_evidence)),
      timer_(life.loop, [this] { tick(); }) {
  if (nginx_ && sockets_)
    for (const Socket& socket : sockets_->connections(server_)) bystanders_.push_back(socket.inode);
}

Exchange& Load::send(RequestOptions ask) {
  auto on_kept = std::exchange(on_kept_, nullptr);
  ask.keep |= on_kept != nullptr;
  ask.on_done = [this](Exchange& ended) {
    if (nginx_) nginx_->explain(ended.work, ended.proxy_note());
    end(ended);
  };
  Exchange& exchange = *all_.emplace_back(client_.begin(ask));
  if (on_kept) kept_ = {&exchange, std::move(on_kept)};
  ++open_;
  ++unread_;
  wake_at(exchange.work.sent + threshold::first_look);
  unsettled_.push_back(&exchange);
  if (ask.hold != HoldKind::none) held_.push_back(&exchange);
  return exchange;
}

void Load::send_another(const RequestOptions& ask) {
  ++arrivals_;
  send(ask);
}

void Load::end(const Exchange& exchange) {
  --open_;
  counted_.erase(&exchange);
  if (&exchange == kept_.first) kept_.second(exchange.work);
  if (on_done) on_done(exchange);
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
      std::max(began - last_read_ < threshold::quick_looks_for ? threshold::quick_look : threshold::slow_look,
               cost + std::min<Duration>(3 * cost, threshold::slowest_look));
  Time next = Time::max();
  if (unread_ > 0) next = began + poll;
  for (const Exchange* exchange : unsettled_) {
    if (const auto counted = counted_.find(exchange); counted != counted_.end())
      next = std::min(next, std::max(counted->second + settling_, began + poll));
    else if (exchange->work.read || unread_ == 0)
      next = std::min(next, exchange->work.read.value_or(exchange->work.sent) + settling_);
  }
  // Above 64 pending requests, poll the sockets in batches.
  if (unsettled_.size() > 64) next = std::max(next, began + poll);
  if (!held_.empty()) next = std::min(next, release_time(*held_.front()));
  if (routed_) next = std::min(next, began + threshold::listener_look);
  if (next != Time::max()) wake_at(next);
}

void Load::wake_at(Time time) {
  const Time now = life_.recorder.now();
  if (due_ <= time) return;
  due_ = std::max(time, now);
  timer_.set(life_.recorder.instant(due_));
}

void Load::mark_read(Work& work, Time at) {
  if (!work.read) work.read = at;
  last_read_ = std::max(last_read_, at);
}

void Load::prove() {
  const bool has_socket_evidence = life_.recorder.history.has_socket_evidence;
  const bool proxied = nginx_ != nullptr;
  // An endless stream is under way only once the application has answered.
  const bool endless = life_.scenario.is_endless();
  const bool by_answer = proxied || endless;
  const auto needs_a_look = [&](const Exchange* one) {
    const auto counted = counted_.find(one);
    return !one->done() && !one->work.read &&
           (counted == counted_.end() || last_tick_ - counted->second >= settling_);
  };
  if (proxied && !endless && sockets_ && std::ranges::any_of(unsettled_, needs_a_look)) prove_by_count();

  unread_ = 0;
  std::erase_if(unsettled_, [&](Exchange* exchange) {
    Work& work = exchange->work;
    if (exchange->done()) return true;
    if (!work.read && (by_answer ? work.answered.has_value() : exchange->prove(sockets_)))
      mark_read(work, life_.recorder.now());
    if (work.read) counted_.erase(exchange);
    // The loop has taken in all that happened up to the last tick, so the request was open then.
    if ((work.read || !has_socket_evidence) && last_tick_ - work.read.value_or(work.sent) >= settling_)
      work.settled = last_tick_;
    unread_ += !work.read && has_socket_evidence && !counted_.contains(exchange);
    return work.settled.has_value();
  });
}

/// nginx gives each request a connection to itself, in order, and a backlog is served in order. So if n of
/// those connections hold unread bytes, the target has read all but the n newest open requests.
void Load::prove_by_count() {
  // A pooled connection that has yet to get its request looks like one whose request was read.
  if (!nginx_->is_idle()) return;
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
    // The two counts are not taken at one instant, so a request counts as read only if that lasts.
    if (place >= not_waiting) {
      counted_.erase(all_[i].get());
      if (!work.read && last_tick_ - work.sent > settling_) life_.recorder.note_once(EventKind::queued);
    } else if (place < consumed && !work.read) {
      const Time since = counted_.try_emplace(all_[i].get(), life_.recorder.now()).first->second;
      last_read_ = std::max(last_read_, since);
      if (last_tick_ - since >= settling_) mark_read(work, since);
    }
    ++place;
  }
}

void Load::keep_arriving(const RequestOptions& ask, Open limits, std::function<bool()> routed) {
  arrival_ = ask;
  limits_ = limits;
  routed_ = std::move(routed);
  last_turn_ = life_.recorder.now();
  next_arrival_ = life_.recorder.now() + threshold::arrival_period;
  wake_at(life_.recorder.now());
}

Duration Load::spacing() const {
  const Scenario& scenario = life_.scenario;
  if (scenario.is_safe() || arrivals_ <= most_unsafe_arrivals / 2) return threshold::arrival_period;
  // The second half is spread over all the time that the target may yet take.
  const Duration longest = scenario.grace_period() + scenario.routing_lag().value_or(0s);
  return std::max<Duration>(threshold::arrival_period, longest / (most_unsafe_arrivals / 2));
}

void Load::arrive() {
  const bool over = !routed_() || has_sent_enough();
  const Time now = life_.recorder.now();
  if (now - std::exchange(last_turn_, now) > threshold::stall + threshold::per_connection * open_)
    last_stall_ = now;
  if (over) {
    routed_ = nullptr;
    // In a deploy we choose when the arrivals end, so the last ones show nothing more than the rest.
    if (life_.recorder.note(EventKind::routing_ended) - threshold::last_arrivals < last_stall_ &&
        !is_deploy(life_.order.name))
      life_.recorder.note(EventKind::stalled);
    return;
  }
  const Time due = next_arrival_ + (open_ >= limits_.usual ? threshold::sparse_arrivals : 0s);
  if (now < due || open_ >= limits_.most || (unread_ > 0 && !may_queue_)) return;
  send_another(arrival_);
  next_arrival_ = std::max(next_arrival_, now - threshold::listener_look) + spacing();
}

Time Load::release_time(const Exchange& held) const {
  if (!releasing_since_) return Time::max();
  const Time since = *releasing_since_;
  const auto is_taken_arrival = [&](const Exchange* one) {
    return one->work.sent >= since && one->work.settled;
  };
  const bool overtaken = held.work.sent < since && std::ranges::any_of(held_, is_taken_arrival);
  const Time due = std::max(std::max(since, held.work.sent) + hold_, overtaken ? since : since + last_hold_);
  return &held == kept_.first && held_.size() > 1 ? due - threshold::head_start : due;
}

void Load::release_after(Duration last, Duration each) {
  releasing_since_ = life_.recorder.now();
  last_hold_ = last;
  hold_ = each;
  wake_at(life_.recorder.now());
}

void Load::release() {
  const Time now = life_.recorder.now();
  for (Exchange* exchange : held_)
    if (now >= release_time(*exchange)) exchange->release();
  std::erase_if(held_, [](const Exchange* exchange) { return exchange->done() || exchange->work.released; });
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
  kept_ = {};
  History& history = life_.recorder.history;
  history.requests.reserve(all_.size());
  for (const auto& exchange : all_) {
    exchange->abandon();
    history.requests.push_back(exchange->work);
    if (exchange->prefixes.size() > history.prefixes.size()) history.prefixes = exchange->prefixes;
  }
}

}  // namespace stopdrill
