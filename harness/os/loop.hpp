#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "text/duration.hpp"

namespace boost::asio {
class io_context;
}

namespace stopdrill {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;

/// Tells loops on any thread to give up.
using Cancel = std::atomic<bool>;

/// Unwinds a thread whose loop was cancelled.
struct Cancelled {};

/// One thread's event loop. Callbacks run only inside `until`, so the code around it reads in order.
class Loop {
 public:
  explicit Loop(const Cancel* cancel = nullptr);
  ~Loop();

  /// Runs callbacks until `done` holds (true) or the deadline passes (false). `done` is called after each
  /// burst of callbacks, and at least every `tick`. Throws Cancelled.
  bool until(const std::function<bool()>& done, Instant deadline = Instant::max(), Duration tick = 20ms);
  bool within(Duration span, const std::function<bool()>& done, Duration tick = 20ms) {
    return until(done, Clock::now() + span, tick);
  }
  void pass(Duration span) {
    within(span, [] { return false; });
  }

  boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Calls back for as long as a descriptor is ready. It may be changed or destroyed from its own callback,
/// and must be destroyed before the descriptor is closed.
class Watch {
 public:
  enum Events { none = 0, readable = 1, writable = 2 };

  Watch(Loop& loop, int fd, int events, std::function<void(Events)> ready);
  Watch(const Watch&) = delete;
  ~Watch();
  void want(int events);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Calls back once for each `set`; a later one replaces the earlier.
class Timer {
 public:
  Timer(Loop& loop, std::function<void()> due);
  Timer(const Timer&) = delete;
  ~Timer();
  void set(Instant when);
  void set(Duration span) { set(Clock::now() + span); }
  void clear();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace stopdrill
