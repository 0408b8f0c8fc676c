#pragma once

#include "drill/lifetime.hpp"
#include "load/load.hpp"

namespace stopdrill {

/// The requests that a drill wants in flight when the signal comes.
struct Staging {
  std::vector<HoldKind> holds;  ///< The first that works is used.
  int count = 1;
  RequestOptions request;
  /// How long the target may take to read them. By default, as long as the baseline may take.
  std::optional<Duration> patience;
  /// Whether more follow during a pre-stop hook, which may itself begin the drain.
  bool renewed_in_hook = true;
};

/// Sends them under one hold, and returns once those that the target takes are proved to be in flight, or at
/// --at. `keep_first` is for the first request, as in `Load::send`.
Failure put_in_flight(Lifetime& life, Load& load, Hold& hold, const Staging& staging, Load::Ended keep_first);

/// Ends the requests that could not be put in flight.
void give_up(Lifetime& life, Load& load);

}  // namespace stopdrill
