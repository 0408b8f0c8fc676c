// Getting the first requests of a drill in flight.
#include "drill/load.hpp"

#include "history/thresholds.hpp"

namespace stopdrill {
namespace {

/// More unread than this would overflow a backlog, and the kernel retries a lost SYN only after a second.
constexpr std::size_t window = 256;

std::string too_quick(const Work& last) {
  const Duration took = last.ended - last.sent;
  return took < threshold::queued
             ? "the route answered in " + show(took) + ", before the signal could be sent"
             : "each request was answered as soon as it was seen read";
}

}  // namespace

void Load::send_batch(RequestOptions ask, int& left, std::size_t most_unread) {
  for (std::size_t burst = 0; left > 0 && unread_ < most_unread && burst < window; ++burst) {
    ask.following = --left;
    send(ask);
  }
}

void Load::stage_for(const RequestOptions& ask, int count, Duration span) {
  const Time began = life_.recorder.now();
  life_.await(
      "the requests to be sent", life_.scenario.baseline_timeout(),
      [&] {
        send_batch(
            ask, count,
            life_.recorder.now() - std::max(began, last_read_) > threshold::queued ? SIZE_MAX : window);
        return count == 0;
      },
      1ms);
  life_.pause("--at", all_.back()->work.sent + span - life_.recorder.now());
}

std::optional<std::string> Load::stage(const RequestOptions& ask, int count, Duration outlast,
                                       const std::function<bool()>& is_engaged) {
  const std::size_t first = all_.size();
  const bool withheld =
      ask.hold == HoldKind::body || ask.hold == HoldKind::head || ask.hold == HoldKind::dependency;
  const Time began = last_read_ = life_.recorder.now();
  const bool staggered = ask.hold == HoldKind::none && count <= threshold::large_load;
  if (staggered) send_batch(ask, count, unread_ + 1);
  std::size_t oldest = first;
  std::optional<std::string> failure;

  const auto settled = [&] {
    const Time now = life_.recorder.now();
    // A server that takes one request at a time will never read them all.
    const bool stalled = now - last_read_ > threshold::queued;
    if (!staggered || open_ == 0 || now - began >= threshold::head_start)
      send_batch(ask, count, stalled ? SIZE_MAX : window);
    const auto ours = all_.begin() + std::ptrdiff_t(first);
    if (withheld &&
        std::any_of(ours, all_.end(), [](const auto& one) { return one->work.answered || one->done(); }))
      failure = ask.hold == HoldKind::dependency ? "the route answered without waiting for a dependency"
                                                 : "the server answered before the request was whole";
    else if (open_ == 0 && count == 0)
      failure = too_quick(all_.back()->work);
    if (failure || count > 0) return failure.has_value();

    while (all_[oldest]->done() && oldest + 1 < all_.size()) ++oldest;
    const bool some_ended = open_ < all_.size() - first;
    // On a busy machine a request may wait unread only for a moment, and no deploy is to blame for that.
    const auto is_queue = [&] {
      const Duration waited = now - all_.back()->work.sent;
      return waited > threshold::starved || (waited > threshold::queued && life_.instance().is_idle());
    };
    if (!some_ended && !unsettled_.empty() && !(stalled && unread_ == unsettled_.size())) return false;
    if (unread_ > 0 && !is_queue()) return false;
    return is_engaged() &&
           std::any_of(all_.begin() + std::ptrdiff_t(oldest), all_.end(), [&](const auto& one) {
             return !one->done() && one->work.settled &&
                    now - one->work.read.value_or(one->work.sent) >= outlast;
           });
  };
  // With -c 1 on a busy server, the one request may wait as long as the baseline may.
  const Duration patience = ask.keep && !ask.reuse ? threshold::slow_step : life_.scenario.baseline_timeout();
  if (!life_.await("the target to read the requests", outlast + patience, settled, 1ms))
    failure = "the server had read no request after " + show(life_.recorder.now() - began);
  return failure;
}

void Load::give_up() {
  // If the requests have killed it, that must show before a drill goes on to signal.
  const auto was_cut = [](const auto& one) {
    return one->done() && one->work.ending != Outcome::completed && one->work.hold == HoldKind::none;
  };
  if (std::ranges::any_of(all_, was_cut)) life_.pause("the target to be idle", threshold::death_shows);
  // A body left unfinished would delay the exit, and spoil the next attempt.
  for (Exchange* exchange : held_) exchange->release();
  life_.loop.within(threshold::queued, [&] { return open_ == 0; });
  kept_ = {};
  for (const auto& exchange : all_) exchange->abandon();
}

}  // namespace stopdrill
