// A server's requests, from staging to the last answer.
#include "drill/server.hpp"
#include "history/thresholds.hpp"

namespace stopdrill {

ServerDriver::Failure ServerDriver::stage_under(const RequestOptions& ask, int count) {
  if (ask.hold == HoldKind::none && life_.order.at) {
    load_->stage_for(ask, count, *life_.order.at);
    return std::nullopt;
  }
  auto& relays = life_.site().dependencies();
  if (ask.hold == HoldKind::dependency)
    for (Relay& relay : relays) relay.hold();
  if (ask.hold != HoldKind::none)
    count = std::min(count, ask.hold == HoldKind::reader ? threshold::most_readers : threshold::most_holds);
  // A route that ignores the hold answers within its own latency; one that is really held does not.
  const bool may_ignore = ask.hold == HoldKind::body || ask.hold == HoldKind::dependency;
  const Duration outlast =
      may_ignore
          ? std::chrono::duration_cast<Duration>(latency_ * threshold::latency_spread) + threshold::settling
          : 0s;
  // Under load a route may take far longer to reach its dependency than it did in the baseline.
  const auto is_engaged = [&] {
    return ask.hold != HoldKind::dependency || std::ranges::any_of(relays, &Relay::holds_a_reply);
  };
  const Time began = life_.recorder.now();
  Failure failure = load_->stage(ask, count, outlast, is_engaged);
  if (ask.hold == HoldKind::none && failure) latency_ = std::max(latency_, life_.recorder.now() - began);
  if (!failure && ask.hold == HoldKind::reader && !load_->pins(life_.known.length))
    failure = "the kernel took the whole response, so the server held none of it";
  if (failure && !is_engaged())
    failure =
        "no reply passed through the relay: give the target its address as {" + relays.front().name() + "}";
  if (failure && ask.hold == HoldKind::dependency)
    for (Relay& relay : relays) relay.release(0s);
  return failure;
}

ServerDriver::Failure ServerDriver::stage(RequestOptions ask, int count,
                                          const std::vector<HoldKind>& choices) {
  // HTTP/2 puts its streams on one connection.
  if (life_.scenario.is_http2() && life_.order.name != DrillName::keepalive) ask.reuse = true;
  Failure failure = "this kind of request cannot be held so";
  for (const HoldKind hold : choices) {
    if (!front().can_hold(hold) || (hold == HoldKind::dependency && life_.site().dependencies().empty()) ||
        (hold == HoldKind::head && life_.recorder.history.proxied))
      continue;
    ask.hold = hold;
    if (reuse_) reuse_->take_next();
    if ((failure = stage_under(ask, count))) {
      // What a stopping target does with these requests is for the history to show.
      if (is_stopping()) break;
      load_->give_up();
      continue;
    }
    // A gRPC transport takes a call in long before a starved application does, and a stop cancels it
    // meanwhile.
    if (life_.scenario.protocol == Protocol::grpc && !life_.order.at)
      life_.loop.within(
          threshold::queued, [&] { return life_.instance().is_idle(); }, threshold::slow_look);
    staged_ = ask;
    life_.recorder.note(EventKind::proved);
    break;
  }
  return failure;
}

ServerDriver::Failure ServerDriver::stage_for_stop(const RequestOptions& ask, int count,
                                                   const std::vector<HoldKind>& choices) {
  const PreStop& hook = life_.scenario.pre_stop;
  if (hook.command.empty() && hook.get.empty()) {
    pre_stop();
    return stage(ask, count, choices);
  }
  // A hook may itself begin the drain, at any moment, so work stays in flight all through it.
  if (Failure failure = stage(ask, count, choices)) return failure;
  release_holds();
  RequestOptions arrival = staged_;
  arrival.reuse = life_.scenario.is_http2();
  if (!life_.scenario.is_endless() && !ask.keep)
    keep_sending(
        arrival, [this] { return !is_stopping(); }, count);
  pre_stop();
  load_->stop_arriving();
  if (is_stopping() || life_.scenario.is_endless() || life_.hook_took() < threshold::settling)
    return std::nullopt;

  // The signal meets a fresh set, as it does with no hook.
  life_.await("the requests of the pre-stop hook", life_.scenario.baseline_timeout(),
              [&] { return load_->open() == 0 || is_stopping(); });
  if (is_stopping()) return std::nullopt;
  load_->hold_again();
  // If the hook has made it refuse them, it gets the signal all the same.
  stage(ask, count, {staged_.hold});
  return std::nullopt;
}

bool ServerDriver::reached(const Failure& failure) {
  if (failure) life_.recorder.history.setup_failure = *failure;
  return !failure;
}

void ServerDriver::reuse_a_connection() {
  if (!life_.scenario.is_endless()) reuse_.emplace(life_, *this);
}

void ServerDriver::pre_stop(const std::function<bool()>& idle) {
  const PreStop& hook = life_.scenario.pre_stop;
  if (!hook.command.empty() || !hook.get.empty()) tend();
  life_.pre_stop(idle);
}

void ServerDriver::signal(bool for_ever) {
  // The listener is open at least until now, unless the hook has closed it.
  tend();
  life_.signal();
  signalled_ = Clock::now();
  load_->let_queue_grow();
  tender_.set(0s);
  if (!for_ever) release_holds();
}

bool ServerDriver::is_stopping() {
  return signalled_ || (life_.recorder.history.event(EventKind::hook_began) &&
                        (listener_closed() || life_.instance().ending()));
}

bool ServerDriver::is_routed() const {
  const auto lag = life_.scenario.routing_lag();
  return !lag || !signalled_ || Clock::now() < *signalled_ + *lag - life_.hook_took();
}

void ServerDriver::release_holds() {
  const Duration hold = life_.scenario.hold_time();
  const Duration first = life_.order.longer ? life_.known.idle_exit + hold : hold;
  load_->release_after(first, hold);
  if (staged_.hold == HoldKind::dependency)
    for (Relay& relay : life_.site().dependencies()) relay.release(hold, first);
}

void ServerDriver::keep_sending(RequestOptions ask, std::function<bool()> routed,
                                std::optional<int> most_open) {
  ask.keep = false;
  // A new stream that no shutdown code has seen would hold the target for ever.
  ask.close_after_head = life_.scenario.is_endless();
  ask.prefixes.clear();
  // The number beyond -c is bounded too, so that a large -c stays within our descriptors.
  const int concurrency = life_.scenario.concurrency;
  const auto usual = static_cast<std::size_t>(
      most_open.value_or(std::min(4 * concurrency, concurrency + threshold::large_load)));
  const std::size_t most = most_open ? usual : usual + threshold::most_holds;
  load_->keep_arriving(ask, {usual, most}, [this, routed = std::move(routed)] {
    if (routed()) return true;
    // What is held keeps its time; a request's later round trips need not wait again.
    for (Relay& relay : life_.site().dependencies()) relay.stop_delaying();
    return false;
  });
}

void ServerDriver::keep_sending() {
  RequestOptions ask = staged_;
  ask.reuse = life_.scenario.is_http2();
  Instance& instance = life_.instance();
  // Arrivals after the lag are what makes a route's own latency last longer.
  if (life_.order.longer && staged_.hold == HoldKind::none)
    return keep_sending(ask, [this, until = Clock::now() + life_.known.idle_exit] {
      return Clock::now() < until && !listener_closed();
    });
  if (const auto lag = life_.scenario.routing_lag()) {
    return keep_sending(
        ask, [&instance, until = signalled_.value_or(Clock::now()) + *lag - life_.hook_took()] {
          return Clock::now() <
                 std::min(until, instance.gone() ? *instance.gone() + threshold::arrivals_after_exit : until);
        });
  }
  // Streams with no end are work enough. Where the listener is out of sight, a failure tells that it closed.
  if (life_.scenario.is_endless()) return;
  if (!instance.sockets())
    load_->on_done = [this](const Exchange& ended) { closed_ |= ended.work.ending != Outcome::completed; };
  keep_sending(ask, [this, &instance] { return !listener_closed() && !instance.gone(); });
}

void ServerDriver::await_answers() {
  life_.brief.waiting("the last answers");
  life_.loop.until([&] { return !load_->arriving(); });
  life_.loop.within(life_.instance().gone() ? threshold::last_answers : life_.scenario.baseline_timeout(),
                    [&] { return load_->open() == 0; });
}

void ServerDriver::await_exit() {
  life_.await_exit();
  tend();
  // Nothing is left to hold, and a stalled reader sees the end only by reading.
  load_->release_after(0s, 0s);
  await_answers();
  life_.check_cleanup();
}

}  // namespace stopdrill
