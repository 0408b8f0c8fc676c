#pragma once

#include <atomic>
#include <thread>

#include "registry/registry.hpp"

namespace stopdrill::target {

/// Renews a registry entry at intervals, on a thread of its own.
class Heartbeat {
 public:
  Heartbeat(Registry& registry, Duration interval);

  /// Returns once no beat is under way, and none will come.
  void stop();

  /// Returns once a beat that began after this call has ended.
  void await_beat();

 private:
  void beat(const std::stop_token& stop, Registry& registry, Duration interval);

  std::atomic<unsigned> beats_ = 0;
  std::jthread thread_;
};

}  // namespace stopdrill::target
