#pragma once

#include "drill/lifetime.hpp"

namespace stopdrill {

/// Runs the lifetime's order.
void run_drill(Lifetime& life);

// One file each, in drills/.
namespace drills {
void quiet(Lifetime& life);
void handler(Lifetime& life);
void held(Lifetime& life);
void control(Lifetime& life);
void keepalive(Lifetime& life);
void frozen(Lifetime& life);
void routing(Lifetime& life);
void silent(Lifetime& life);
void stuck(Lifetime& life);
void startup(Lifetime& life);
void rollout(Lifetime& life);
void reload(Lifetime& life);
void quiet_worker(Lifetime& life);
void jobs(Lifetime& life);
}  // namespace drills

}  // namespace stopdrill
