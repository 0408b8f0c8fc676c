#pragma once

#include "drill/lifetime.hpp"

namespace stopdrill {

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
