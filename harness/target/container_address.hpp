#pragma once

#include <string>

namespace stopdrill {

/// While it lives, an IP address is known as that of a container that we started. Any thread may use it.
class ContainerAddress {
 public:
  explicit ContainerAddress(std::string host);
  ContainerAddress(const ContainerAddress&) = delete;
  ~ContainerAddress();

  static bool is_ours(const std::string& host);

 private:
  std::string host_;
};

}  // namespace stopdrill
