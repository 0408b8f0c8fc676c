#pragma once

#include "history/result.hpp"

namespace stopdrill {

/// How one curl and one kill can bring a failure about again.
struct Reenactment {
  const JudgedDrill* history = nullptr;
  const JudgedWork* work = nullptr;  ///< The request to lose; none if the target fails with no traffic.
  Duration start{};                  ///< When to send it, from the signal: before it, if negative.
  Duration hold{};                   ///< For a withheld body, how long after `start` its last byte follows.
};

/// None if the failure needs more: a container, a companion, a connection kept open, exact timing.
std::optional<Reenactment> reenactment_of(const Result& result);

}  // namespace stopdrill
