#pragma once

#include "history/history.hpp"

namespace stopdrill {

/// What became of the jobs that were enqueued.
struct Ledger {
  /// Whether the log names jobs by the ids that we gave them. If not, they can only be counted.
  bool by_id = false;
  int missing = 0;
  int repeated = 0;
  std::vector<std::string> missing_ids;
  std::vector<std::string> repeated_ids;
  /// Whether the replacement is known to have got to the end of the queue.
  bool marker_done = false;

  static Ledger of(const History& history);
};

}  // namespace stopdrill
