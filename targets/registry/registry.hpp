#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "options.hpp"
#include "os/fd.hpp"

namespace stopdrill::target {

/// This server's entry in a service registry: one key in Redis. Threads may share it.
class Registry {
 public:
  /// Connects, and registers.
  explicit Registry(const Options& options);

  /// Sets the key, whether or not it is still there. It expires, in case the server is killed.
  void renew();
  void deregister();
  void disconnect();

 private:
  /// For commands whose reply is one line. Throws if that is an error.
  void call(const std::vector<std::string>& words);

  std::string name_;
  std::string key_;
  Duration lifetime_;
  std::mutex mutex_;
  Fd socket_;
};

}  // namespace stopdrill::target
