// A server's requests, from staging to the last answer.
#include "drill/server.hpp"

#include "os/processes.hpp"

namespace stopdrill {

std::optional<std::string> Server::try_stage(const Ask& ask, int count) {
  if (!front().can_hold(ask.hold)) return "this kind of request cannot be held so";
  if (ask.hold == Hold::none && life_.order.at) {
    load_->stage_for(ask, count, *life_.order.at);
    return std::nullopt;
  }
  auto& relays = life_.site().dependencies();
  if (ask.hold == Hold::dependency)
    for (Relay& relay : relays) relay.hold();

  // Each hold takes three descriptors, and a few prove as much as many.
  if (ask.hold != Hold::none) count = std::min(count, ask.hold == Hold::reader ? 4 : 64);
  // A route that ignores the hold answers within its own latency; one that is really held does not.
  const bool may_ignore = ask.hold == Hold::body || ask.hold == Hold::dependency;
  const Time began = life_.recorder.now();
  auto failure = load_->stage(ask, count, may_ignore ? latency_ * 5 / 4 + 20ms : 0s);
  if (ask.hold == Hold::none && failure) latency_ = std::max(latency_, life_.recorder.now() - began);

  if (!failure && ask.hold == Hold::reader && !load_->pins(life_.known.length))
    failure = "the kernel took the whole response, so the server held none of it";
  if (!failure && ask.hold == Hold::dependency && std::ranges::none_of(relays, &Relay::holds_a_reply))
    failure =
        "no reply passed through the relay: give the target its address as {" + relays.front().name() + "}";
  if (failure && ask.hold == Hold::dependency)
    for (Relay& relay : relays) relay.release(0s);
  return failure;
}

bool Server::stage(Ask ask, int count) {
  const Hold hold = ask.hold;
  return stage_any(std::move(ask), count, {hold});
}

bool Server::stage_any(Ask ask, int count, std::initializer_list<Hold> choices) {
  History& history = life_.recorder.history;
  // HTTP/2 puts its streams on one connection.
  if (life_.scenario.is_http2() && life_.order.name != Drill::keepalive) ask.reuse = true;
  for (const Hold hold : choices) {
    if (hold == Hold::dependency && life_.site().dependencies().empty()) continue;
    if (hold == Hold::head && history.proxied) continue;
    ask.hold = hold;
    const auto failure = try_stage(ask, count);
    history.unstaged = failure.value_or("");
    if (failure) continue;
    // A gRPC transport takes a call in long before a starved application does, and a stop cancels it
    // meanwhile.
    if (life_.scenario.protocol == Protocol::grpc && !life_.order.at)
      life_.loop.within(
          100ms, [&] { return life_.instance().is_idle(); }, 2ms);
    staged_ = ask;
    life_.recorder.note(EventKind::proved);
    return true;
  }
  return false;
}

void Server::signal(bool for_ever) {
  life_.signal();
  tender_.set(0s);
  if (!for_ever) release_holds();
}

void Server::release_holds() {
  load_->release_after(life_.scenario.hold_time());
  if (staged_.hold == Hold::dependency)
    for (Relay& relay : life_.site().dependencies()) relay.release(life_.scenario.hold_time());
}

void Server::keep_sending(Ask ask, std::function<bool()> routed) {
  ask.keep = false;
  // A new stream that no shutdown code has seen would hold the target for ever.
  ask.brief = life_.scenario.is_endless();
  ask.prefixes.clear();
  load_->keep_arriving(ask, [this, routed = std::move(routed)] {
    if (routed()) return true;
    // What is held keeps its time; a request's later round trips need not wait again.
    for (Relay& relay : life_.site().dependencies()) relay.stop_delaying();
    return false;
  });
}

void Server::keep_sending() {
  Ask ask = staged_;
  ask.reuse = life_.scenario.is_http2();
  Instance& instance = life_.instance();
  if (const auto lag = life_.scenario.routing_lag()) {
    // A few refusals by a target that has gone say as much as many.
    return keep_sending(ask, [&instance, until = Clock::now() + *lag - life_.hook_took()] {
      return Clock::now() < std::min(until, instance.gone() ? *instance.gone() + 100ms : until);
    });
  }
  // Streams with no end are work enough. Where the listener is out of sight, a failure tells that it closed.
  if (life_.scenario.is_endless()) return;
  if (!instance.sockets())
    load_->on_done = [this](const Exchange& ended) { closed_ |= ended.work.wire != Outcome::completed; };
  keep_sending(ask, [this, &instance] { return !listener_closed() && !instance.gone(); });
}

void Server::await_answers() {
  life_.brief.waiting("the last answers");
  life_.loop.until([&] { return !load_->arriving(); });
  life_.loop.within(life_.instance().gone() ? 5s : life_.scenario.baseline_timeout(),
                    [&] { return load_->open() == 0; });
}

void Server::await_exit() {
  life_.await_exit();
  tend();
  // Nothing is left to hold, and a stalled reader sees the end only by reading.
  load_->release_after(0s);
  await_answers();
  life_.check_cleanup();
}

}  // namespace stopdrill
