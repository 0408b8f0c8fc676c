#pragma once

#include "history/result.hpp"

namespace stopdrill {

/// How one curl and one kill can reproduce a failure.
struct CurlPlan {
  const JudgedDrill* drill = nullptr;
  const JudgedWork* work = nullptr;  ///< The request to lose; none if the target fails with no traffic.
  Duration start{};                  ///< When to send it, from the signal: before it, if negative.
  Duration hold{};                   ///< For a withheld body, how long after `start` its last byte follows.
};

/// None if the failure needs more: a container, a service, a connection kept open, exact timing.
std::optional<CurlPlan> curl_plan_for(const Result& result);

}  // namespace stopdrill
