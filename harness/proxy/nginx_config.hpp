#pragma once

#include <string>

#include "scenario/scenario.hpp"

namespace stopdrill {

struct NginxSetup {
  std::string listen;    ///< `127.0.0.1:PORT`
  std::string upstream;  ///< `HOST:PORT` or `unix:PATH`
  bool as_root = false;  ///< Keeps the worker from dropping to a user who cannot reach a private socket.
  int connections = 1024;
  bool pools = true;  ///< Otherwise each request gets a new connection to the upstream.
};

/// A private nginx that neither retries nor buffers. Its paths are relative to the prefix (`nginx -p`),
/// and it logs to standard error. Clients reach it without TLS.
std::string nginx_config(const Scenario& scenario, const NginxSetup& setup);

}  // namespace stopdrill
