#pragma once

#include <sys/types.h>

#include <string>

namespace stopdrill::target {

/// Starts this program again, with `strategy`, on a listening socket that both then share.
/// A stop signal that the child gets before it has its handlers waits for them.
pid_t spawn_server(std::string strategy, int listener);

}  // namespace stopdrill::target
