#include "registry/heartbeat.hpp"

#include <condition_variable>

#include "system/log.hpp"

namespace stopdrill::target {

Heartbeat::Heartbeat(Registry& registry, Duration interval)
    : thread_([this, &registry, interval](const std::stop_token& stop) { beat(stop, registry, interval); }) {}

void Heartbeat::stop() {
  thread_.request_stop();
  thread_.join();
  log("heartbeat stopped");
}

void Heartbeat::await_beat() {
  // The first to end may have been under way already.
  for (int i = 0; i < 2; ++i) beats_.wait(beats_);
}

void Heartbeat::beat(const std::stop_token& stop, Registry& registry, Duration interval) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  while (!alarm.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    try {
      registry.renew();
    } catch (const std::runtime_error& error) {
      log("heartbeat failed: {}", error.what());
    }
    ++beats_;
    beats_.notify_all();
  }
}

}  // namespace stopdrill::target
