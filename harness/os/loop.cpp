#include "os/loop.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>

namespace stopdrill {
namespace asio = boost::asio;
using Executor = asio::io_context::executor_type;
using AsioTimer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>;
using boost::system::error_code;

struct Loop::State {
  const Cancel* cancel = nullptr;
  asio::io_context io{1};
  asio::executor_work_guard<Executor> guard{io.get_executor()};
  AsioTimer alarm{io};
  Instant alarm_at = Instant::max();
};

Loop::Loop(const Cancel* cancel) : state_(std::make_unique<State>()) { state_->cancel = cancel; }
Loop::~Loop() = default;

asio::io_context& Loop::context() { return state_->io; }

bool Loop::until(const std::function<bool()>& done, Instant deadline, Duration tick) {
  State& state = *state_;
  for (;;) {
    // A burst is bounded, so that an endless log or body cannot keep us from the deadline.
    const Instant began = Clock::now();
    while (state.io.poll_one() && Clock::now() - began < 5ms) {
    }
    if (state.cancel && *state.cancel) throw Cancelled{};
    if (done()) return true;
    if (began >= deadline) return false;

    const Instant wake = std::min(deadline, Clock::now() + tick);
    if (wake < state.alarm_at) {
      state.alarm.expires_at(state.alarm_at = wake);
      state.alarm.async_wait([&state](error_code error) {
        if (!error) state.alarm_at = Instant::max();
      });
    }
    state.io.run_one();
  }
}

struct Watch::State : std::enable_shared_from_this<State> {
  using Descriptor = asio::posix::basic_stream_descriptor<Executor>;

  State(Loop& loop, int fd, std::function<void(Events)> ready)
      : descriptor(loop.context(), fd), ready(std::move(ready)) {}

  void arm() {
    for (const Events event : {readable, writable}) {
      if (!(wanted & event) || (armed & event)) continue;
      armed |= event;
      descriptor.async_wait(event == readable ? Descriptor::wait_read : Descriptor::wait_write,
                            [self = shared_from_this(), event](error_code) {
                              self->armed &= ~event;
                              if (self->wanted & event) self->ready(event);
                              self->arm();
                            });
    }
  }

  Descriptor descriptor;
  std::function<void(Events)> ready;
  int wanted = none;
  int armed = none;
};

Watch::Watch(Loop& loop, int fd, int events, std::function<void(Events)> ready)
    : state_(std::make_shared<State>(loop, fd, std::move(ready))) {
  want(events);
}

Watch::~Watch() {
  state_->wanted = none;
  state_->descriptor.release();
}

void Watch::want(int events) {
  state_->wanted = events;
  state_->arm();
}

struct Timer::State {
  AsioTimer timer;
  std::function<void()> due;
  // Asio cannot cancel a wait that has already expired, so each wait checks that it is the latest.
  unsigned latest = 0;
};

Timer::Timer(Loop& loop, std::function<void()> due)
    : state_(std::make_shared<State>(State{AsioTimer(loop.context()), std::move(due)})) {}

Timer::~Timer() { clear(); }

void Timer::set(Instant when) {
  state_->timer.expires_at(when);
  state_->timer.async_wait([state = state_, mine = ++state_->latest](error_code) {
    if (state->latest == mine) state->due();
  });
}

void Timer::clear() {
  ++state_->latest;
  state_->timer.cancel();
}

}  // namespace stopdrill
