#pragma once

#include <optional>
#include <string>

#include "text/duration.hpp"

namespace stopdrill::target {

/// The command line, checked. Each strategy reads the fields that it declares options for.
struct Options {
  std::string host = "127.0.0.1";
  int port = 8080;
  std::string unix_socket;
  std::optional<int> listen_fd;  ///< A listening socket inherited from the parent.

  Duration timeout = 5s;
  Duration delay = 1s;
  int workers = 2;

  std::string redis = "127.0.0.1:6379";
  std::string key = "service:stopdrill-target";
  Duration heartbeat = 100ms;

  std::string broker = "127.0.0.1:61613";
  std::string queue = "jobs";
  int slots = 4;
  Duration job_time = 300ms;
  std::string dir;
  std::string job;
};

}  // namespace stopdrill::target
