#pragma once

#include "drill/lifetime.hpp"

// From an instance that has started to one that serves.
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

/// Waits until a readiness check succeeds, and leaves its connection open in `client`. Returns how long that
/// check took. Throws with the cause, such as that the target speaks another protocol.
Duration await_readiness(Lifetime& life, Instance& instance, Client& client);

/// For a server with several processes: waits until all of them have started.
void await_workers(Lifetime& life);

/// The readiness check of a scenario.
RequestOptions readiness_probe(const Scenario& scenario);
bool says_ready(const Scenario& scenario, const Exchange& probe);

/// Makes one probe, and waits until it ends, has begun to stream, or `deadline` passes.
std::unique_ptr<Exchange> run_probe(Client& client, const RequestOptions& options, Instant deadline,
                                    const Instance& instance);

}  // namespace stopdrill
