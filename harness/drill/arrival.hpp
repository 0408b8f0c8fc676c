#pragma once

#include "drill/lifetime.hpp"
#include "traffic/client.hpp"

// From a started instance to one that serves. Each step throws, with the cause and the log, if it fails.
namespace stopdrill {

/// The listener to test.
struct Found {
  Address listener;  ///< As the instance bound it.
  Address address;   ///< As we reach it.
  bool ignores_port = false;
};

/// Waits for the instance to listen: where it was told to or, failing that, on its only listener.
Found find_listener(Lifetime& life, Environment& place, Instance& instance);

/// Waits until a readiness check succeeds, leaving its connection open in `client`. Returns how long that
/// check took. Says so if the target speaks another protocol.
Duration await_readiness(Lifetime& life, Instance& instance, Client& client);

/// The readiness check of a scenario.
RequestOptions readiness_probe(const Scenario& scenario);
bool says_ready(const Scenario& scenario, const Exchange& probe);

/// Makes one probe, and waits until it ends, has begun to stream, or `deadline` passes.
std::unique_ptr<Exchange> run_probe(Client& client, const RequestOptions& ask, Instant deadline,
                                    const Instance& instance);

}  // namespace stopdrill
