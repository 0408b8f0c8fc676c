#include "drill/server_driver.hpp"

#include "history/thresholds.hpp"

namespace stopdrill {
namespace {

/// More unread than this would overflow a backlog, and the kernel retries a lost SYN only after a second.
constexpr std::size_t window = 256;

std::string too_quick(const Work& last) {
  const Duration took = last.ended - last.sent;
  return took < threshold::queued
             ? "the route answered in " + show(took) + ", before the signal could be sent"
             : "each request was answered as soon as the server had read it";
}

/// One attempt to put requests in flight.
class Stager {
 public:
  Stager(Lifetime& life, Load& load, Hold& hold, const Staging& staging, Load::Ended keep_first)
      : life_(life),
        load_(load),
        hold_(hold),
        request_(staging.request),
        keep_first_(std::move(keep_first)),
        unsent_(std::min(staging.count, hold.most_requests())),
        first_(load.requests().size()),
        oldest_(first_) {
    request_.hold = hold.kind();
    load.proof().expect_reads();
  }

  void send_and_wait(Duration span) {
    const auto are_sent = [&] {
      send_some();
      return unsent_ == 0;
    };
    life_.await("the requests to be sent", life_.scenario.baseline_timeout(), are_sent, 1ms);
    life_.pause("--at", newest().sent + span - now());
  }

  Failure send_and_prove(Duration patience) {
    const Time began = now();
    // With no hold to release, the first request ends before the others only if it is sent before them.
    const bool staggered = hold_.kind() == HoldKind::none && unsent_ <= threshold::large_load;
    if (staggered) send_one();
    Failure failure;
    const auto is_over = [&] {
      if (!staggered || load_.open() == 0 || now() - began >= threshold::head_start) send_some();
      failure = check();
      return failure || (unsent_ == 0 && are_in_flight());
    };
    if (!life_.await("the target to read the requests", hold_.least_wait() + patience, is_over, 1ms))
      failure = "the server had read no request after " + show(now() - began);
    return hold_.verify(load_.held().all(), failure);
  }

 private:
  Time now() const { return life_.recorder.now(); }
  const Work& newest() const { return load_.requests().back()->work; }
  /// A server that takes one request at a time will never read them all.
  bool has_stopped_reading() const { return now() - load_.proof().last_read() > threshold::queued; }

  bool any_since(std::size_t index, const std::function<bool(const Exchange&)>& test) const {
    const auto& all = load_.requests();
    return std::any_of(all.begin() + std::ptrdiff_t(index), all.end(),
                       [&](const auto& one) { return test(*one); });
  }

  void send_one() {
    request_.more_to_follow = --unsent_;
    load_.send(request_, std::exchange(keep_first_, nullptr));
  }

  void send_some() {
    const std::size_t most_unread = has_stopped_reading() ? SIZE_MAX : window;
    for (std::size_t sent = 0; unsent_ > 0 && load_.proof().unread() < most_unread && sent < window; ++sent)
      send_one();
  }

  Failure check() const {
    const auto is_answered = [](const Exchange& one) { return one.work.answered || one.done(); };
    if (Failure early = hold_.early_answer(); early && any_since(first_, is_answered)) return early;
    return load_.open() == 0 && unsent_ == 0 ? Failure(too_quick(newest())) : std::nullopt;
  }

  /// On a busy machine a request may wait unread only for a moment, and no deploy is to blame for that.
  bool is_real_queue() const {
    const Duration waited = now() - newest().sent;
    return waited > threshold::starved || (waited > threshold::queued && life_.instance().is_idle());
  }

  bool are_in_flight() {
    const auto& all = load_.requests();
    const ReadProof& proof = load_.proof();
    while (all[oldest_]->done() && oldest_ + 1 < all.size()) ++oldest_;
    const bool some_ended = load_.open() < all.size() - first_;
    const bool only_unread_are_left = has_stopped_reading() && proof.unread() == proof.unsettled();
    if (!some_ended && proof.unsettled() > 0 && !only_unread_are_left) return false;
    if (proof.unread() > 0 && !is_real_queue()) return false;
    const Time read_by = now() - hold_.least_wait();
    return hold_.is_engaged() && any_since(oldest_, [&](const Exchange& one) {
             return !one.done() && one.work.settled && one.work.read.value_or(one.work.sent) <= read_by;
           });
  }

  Lifetime& life_;
  Load& load_;
  Hold& hold_;
  RequestOptions request_;
  Load::Ended keep_first_;
  int unsent_;
  const std::size_t first_;  ///< Where ours begin among the load's requests.
  std::size_t oldest_;       ///< The first of ours that is still open.
};

}  // namespace

Failure put_in_flight(Lifetime& life, Load& load, Hold& hold, const Staging& staging,
                      Load::Ended keep_first) {
  hold.engage();
  Stager stager(life, load, hold, staging, std::move(keep_first));
  if (const auto at = life.spec.at) {
    stager.send_and_wait(*at);
    return std::nullopt;
  }
  Failure failure = stager.send_and_prove(staging.patience.value_or(life.scenario.baseline_timeout()));
  // A gRPC transport takes a call in long before a starved application does, and a stop cancels it meanwhile.
  if (!failure && life.scenario.protocol == Protocol::grpc)
    life.loop.within(
        threshold::queued, [&] { return life.instance().is_idle(); }, threshold::slow_look);
  return failure;
}

void give_up(Lifetime& life, Load& load) {
  // If the requests have killed it, that must show before a drill goes on to signal.
  const auto was_cut = [](const auto& one) {
    return one->done() && one->work.ending != Outcome::completed && !one->work.is_held();
  };
  if (std::ranges::any_of(load.requests(), was_cut))
    life.pause("the target to be idle", threshold::death_shows);
  // A body left unfinished would delay the exit, and spoil the next attempt.
  std::ranges::for_each(load.held().all(), &Exchange::release);
  life.loop.within(threshold::queued, [&] { return load.open() == 0; });
  std::ranges::for_each(load.requests(), &Exchange::abandon);
}

}  // namespace stopdrill
