#pragma once

#include <string>

#include "options.hpp"
#include "os/fd.hpp"

namespace stopdrill::target {

/// The listening socket that the options name, non-blocking. Logs its address.
Fd open_listener(const Options& options);

/// A blocking TCP connection to `HOST:PORT`. A read or write that gets nowhere in 10 s fails.
Fd connect_to(const std::string& address);

/// These two are for a connection from `connect_to`. They throw, naming `peer`, once it is lost.
void send_all(const Fd& socket, std::string_view bytes, const std::string& peer);
std::string receive_some(const Fd& socket, const std::string& peer);

}  // namespace stopdrill::target
