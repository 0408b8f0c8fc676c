#pragma once

#include <deque>

#include "load/held_requests.hpp"
#include "load/pacer.hpp"
#include "load/read_proof.hpp"

namespace stopdrill {

/// Sends the user's requests in one drill, and owns them. From the loop, whatever the drill is waiting for,
/// it gives the proof, the holds and the arrivals their turn.
class Load {
 public:
  using Ended = std::function<void(const Work&)>;

  Load(Client& client, const ReadProof::Setup& setup);
  Load(const Load&) = delete;

  /// With `keep_then`, the connection stays open after the request, and that is called.
  Exchange& send(RequestOptions options, Ended keep_then = nullptr);

  /// Sends one more whenever it is due, for as long as `routed` holds.
  void keep_arriving(RequestOptions options, Pacer::Limits limits, std::function<bool()> routed);
  void stop_arriving() { routed_ = nullptr; }
  bool is_arriving() const { return routed_ != nullptr; }
  /// Until this is called, nothing arrives while a request waits unread: a queue that we built before the
  /// stop would be our overload, and not the target's loss.
  void let_queue_grow() { may_queue_ = true; }

  /// As in `HeldRequests`.
  void release_after(Duration last, Duration each);

  const std::deque<std::unique_ptr<Exchange>>& requests() const { return requests_; }
  std::size_t open() const { return open_; }
  /// How many have ended without a complete response.
  std::size_t failed() const { return failed_; }
  ReadProof& proof() { return proof_; }
  HeldRequests& held() { return held_; }
  Pacer& pacer() { return pacer_; }

  /// Gives up on what is still open, and writes everything into the history.
  void record();

 private:
  void turn();
  void arrive();
  /// Has `turn` called by then.
  void wake_at(Time time);

  Client& client_;
  Recorder& recorder_;
  Proxy* const proxy_;
  std::deque<std::unique_ptr<Exchange>> requests_;
  std::size_t open_ = 0;
  std::size_t failed_ = 0;

  ReadProof proof_;
  HeldRequests held_;
  Pacer pacer_;
  StallDetector stalls_;
  Timer timer_;
  Time next_turn_ = Time::max();

  RequestOptions arrival_;
  std::function<bool()> routed_;
  bool may_queue_ = false;
};

}  // namespace stopdrill
