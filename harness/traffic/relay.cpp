#include "traffic/relay.hpp"

#include "os/port.hpp"

namespace stopdrill {

/// One connection of the target's, and ours to the dependency.
struct Relay::Link {
  static constexpr std::size_t most_buffered = 1 << 20;

  struct Reply {
    Instant due;
    std::string bytes;  ///< Empty for the end of the stream.
  };

  Link(Relay& relay, Fd socket)
      : relay(relay),
        target(relay.loop_, std::move(socket),
               {.data =
                    [this](std::string_view bytes) {
                      dependency.send(bytes);
                      throttle();
                    },
                .end = [this](ConnectionEnd) { on_hang_up(); },
                .flushed = [this] { throttle(); }}),
        dependency(relay.loop_, dial(relay.upstream_),
                   {.data = [this](std::string_view bytes) { on_reply(bytes); },
                    .end =
                        [this](ConnectionEnd how) {
                          this->relay.refused_ |= how == ConnectionEnd::refused;
                          on_reply("");
                        },
                    .flushed = [this] { throttle(); }}) {}

  void on_reply(std::string_view bytes) {
    held.push_back({relay.holding_ ? Instant::max() : Clock::now() + relay.delay_, std::string(bytes)});
    held_bytes += bytes.size();
    was_held |= relay.holding_;
    if (relay.delay_ > 0s) relay.timer_.set(Instant());
    deliver();
  }

  void on_hang_up() {
    // Some clients close their pool only once the held reply has come, so a link that was held counts too.
    if (was_held && relay.recorder_.history.event(EventKind::signal))
      relay.recorder_.note_once(EventKind::dependency_closed, relay.name_);
    target_ended = true;
    dependency.send_end();
  }

  /// Returns when the next reply is due.
  Instant deliver() {
    for (; !held.empty() && held.front().due <= Clock::now(); held.pop_front()) {
      const std::string& bytes = held.front().bytes;
      dependency_ended |= bytes.empty();
      bytes.empty() ? target.send_end() : target.send(bytes);
      held_bytes -= bytes.size();
    }
    throttle();
    return held.empty() ? Instant::max() : held.front().due;
  }

  void throttle() {
    target.pause(dependency.unsent() > most_buffered);
    dependency.pause(held_bytes + target.unsent() > most_buffered);
  }

  bool is_over() const { return target_ended && dependency_ended && target.unsent() == 0; }

  Relay& relay;
  Connection target;
  Connection dependency;
  std::deque<Reply> held;
  std::size_t held_bytes = 0;
  bool was_held = false;
  bool target_ended = false;
  bool dependency_ended = false;
};

Relay::Relay(Loop& loop, Recorder& recorder, std::string name, const std::string& host, Address upstream,
             PeerFilter allows_peer)
    : loop_(loop),
      recorder_(recorder),
      name_(std::move(name)),
      upstream_(std::move(upstream)),
      allows_peer_(std::move(allows_peer)),
      listener_(listen_on({.host = host})),
      address_(Address::near_end(listener_.get())),
      watch_(loop, listener_.get(), Watch::readable, [this](auto) { accept(); }),
      timer_(loop, [this] { deliver(); }) {}

Relay::~Relay() = default;

void Relay::accept() {
  links_.remove_if([](const Link& link) { return link.is_over(); });
  sockaddr_storage raw{};
  socklen_t size = sizeof raw;
  Fd socket(
      ::accept4(listener_.get(), reinterpret_cast<sockaddr*>(&raw), &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket && errno == EMFILE) fail_to("relay another connection");
  if (!socket) return;
  if (const std::string peer = Address::from(raw, size).host; peer == address_.host || allows_peer_(peer))
    links_.emplace_back(*this, std::move(socket));
}

void Relay::release(Duration delay, Duration first) {
  holding_ = false;
  delay_ = delay;
  for (Link& link : links_)
    for (Link::Reply& reply : link.held)
      reply.due = std::min(reply.due, Clock::now() + std::max(delay, first));
  deliver();
}

void Relay::deliver() {
  Instant next = Instant::max();
  for (Link& link : links_) next = std::min(next, link.deliver());
  if (next != Instant::max()) timer_.set(next);
}

bool Relay::holds_a_reply() const {
  return std::ranges::any_of(links_, [](const Link& link) { return link.held_bytes > 0; });
}

}  // namespace stopdrill
