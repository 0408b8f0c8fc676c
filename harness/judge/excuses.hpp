#pragma once

#include "history/result.hpp"
#include "judge/stop.hpp"

namespace stopdrill {

/// The excuse for a request that went wrong, as far as its own history shows one. control.cpp adds those
/// that depend on other traffic.
std::optional<Excuse> excuse_for(const Stop& stop, const Work& work);

/// A 503, or gRPC's UNAVAILABLE.
inline bool is_refusal(const Work& work) { return work.status == 503 || work.grpc_status == 14; }

}  // namespace stopdrill
