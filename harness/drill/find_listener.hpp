#pragma once

#include "drill/lifetime.hpp"

namespace stopdrill {

/// The listener to test.
struct Listener {
  Address bound;    ///< As the instance bound it.
  Address address;  ///< As we reach it.
  bool ignores_port = false;
};

/// Waits for the instance to listen: where it was told to or, failing that, on its only listener. Throws,
/// with the cause and the log, if it does not.
Listener find_listener(Lifetime& life, Environment& environment, Instance& instance);

/// Throws if another process shares the port through SO_REUSEPORT, and would take some of our requests.
void check_not_shared(Instance& instance, const Listener& listener);

}  // namespace stopdrill
