#pragma once

#include <mutex>
#include <set>
#include <string>

namespace stopdrill {

/// While it lives, an IP address is known as that of a container that we started. Any thread may use it.
class ContainerAddress {
 public:
  explicit ContainerAddress(const std::string& host) {
    const std::lock_guard lock(mutex_);
    entry_ = hosts_.insert(host);
  }
  ContainerAddress(const ContainerAddress&) = delete;
  ~ContainerAddress() {
    const std::lock_guard lock(mutex_);
    hosts_.erase(entry_);
  }

  static bool is_ours(const std::string& host) {
    const std::lock_guard lock(mutex_);
    return hosts_.contains(host);
  }

 private:
  static inline std::mutex mutex_;
  /// The engine may give an address to a new container before we learn that the old one has ended.
  static inline std::multiset<std::string> hosts_;
  std::multiset<std::string>::iterator entry_;
};

}  // namespace stopdrill
