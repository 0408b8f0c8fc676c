#include "target/container_address.hpp"

#include <mutex>
#include <set>

namespace stopdrill {
namespace {

std::mutex mutex;
/// The engine may give an address to a new container before we hear that the old one has ended.
std::multiset<std::string> hosts;

}  // namespace

ContainerAddress::ContainerAddress(std::string host) : host_(std::move(host)) {
  const std::lock_guard lock(mutex);
  hosts.insert(host_);
}

ContainerAddress::~ContainerAddress() {
  const std::lock_guard lock(mutex);
  hosts.erase(hosts.find(host_));
}

bool ContainerAddress::is_ours(const std::string& host) {
  const std::lock_guard lock(mutex);
  return hosts.contains(host);
}

}  // namespace stopdrill
