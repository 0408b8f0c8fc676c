#include "load/load.hpp"

#include "history/thresholds.hpp"
#include "os/processes.hpp"

namespace stopdrill {

Load::Load(Client& client, const ReadProof::Setup& setup)
    : client_(client),
      recorder_(setup.recorder),
      proxy_(setup.proxy),
      proof_(setup),
      pacer_(setup.scenario),
      timer_(client.loop, [this] { turn(); }) {}

Exchange& Load::send(RequestOptions options, Ended keep_then) {
  const bool kept = keep_then != nullptr;
  options.keep |= kept;
  options.on_done = [this](Exchange& ended) {
    if (proxy_) proxy_->explain(ended.work, ended.proxy_header_value());
    --open_;
    failed_ += ended.work.ending != Outcome::completed;
  };
  if (kept)
    options.on_done = [count = std::move(options.on_done), then = std::move(keep_then)](Exchange& ended) {
      count(ended);
      then(ended.work);
    };
  Exchange& exchange = *requests_.emplace_back(client_.begin(options));
  ++open_;
  proof_.add(exchange);
  if (options.hold != HoldKind::none) held_.add(exchange, kept);
  wake_at(exchange.work.sent + threshold::first_look);
  return exchange;
}

void Load::turn() {
  const Time began = recorder_.now();
  const Duration work_before = thread_time();
  next_turn_ = Time::max();
  proof_.look();
  held_.release_due(recorder_.now());
  if (routed_) arrive();
  wake_at(std::min({proof_.next_look(thread_time() - work_before), held_.next_release(),
                    routed_ ? began + threshold::listener_look : Time::max()}));
}

void Load::wake_at(Time time) {
  if (next_turn_ <= time) return;
  next_turn_ = std::max(time, recorder_.now());
  timer_.set(recorder_.instant(next_turn_));
}

void Load::keep_arriving(RequestOptions options, Pacer::Limits limits, std::function<bool()> routed) {
  arrival_ = std::move(options);
  routed_ = std::move(routed);
  const Time now = recorder_.now();
  stalls_.start(now);
  pacer_.start(now, limits);
  wake_at(now);
}

void Load::arrive() {
  const bool over = !routed_() || pacer_.has_sent_enough();
  const Time now = recorder_.now();
  stalls_.note_turn(now, open_);
  if (over) {
    routed_ = nullptr;
    // Where the service goes on, we choose when the arrivals end, so the last ones show no more than the
    // rest.
    if (stalls_.stalled_just_before(recorder_.note(EventKind::routing_ended)) &&
        !recorder_.history.traits.keeps_serving)
      recorder_.note(EventKind::stalled);
  } else if (pacer_.is_due(now, open_) && (may_queue_ || proof_.unread() == 0)) {
    send(arrival_);
    pacer_.advance(now);
  }
}

void Load::release_after(Duration last, Duration each) {
  held_.release_after(recorder_.now(), last, each);
  wake_at(recorder_.now());
}

void Load::record() {
  routed_ = nullptr;
  History& history = recorder_.history;
  history.requests.reserve(requests_.size());
  for (const auto& exchange : requests_) {
    exchange->abandon();
    history.requests.push_back(exchange->work);
    if (exchange->prefixes.size() > history.prefixes.size()) history.prefixes = exchange->prefixes;
  }
}

}  // namespace stopdrill
