#pragma once

#include <string>

#include "history/result.hpp"

namespace stopdrill {

/// Receives progress, from several of the drills' threads at once. It must not block, or it would stall a
/// drill. Secrets in its input are not masked yet. By default it ignores everything.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Something that the user should know before it happens: "POST /x will be sent up to 900 times".
  virtual void notice(const Scenario&, const std::string& /*text*/) {}
  /// A drill has begun to wait for something, such as "the target to listen on port 8080".
  virtual void waiting(const Scenario&, const DrillSpec&, const std::string& /*what*/) {}
  virtual void ended(const Scenario&, const DrillSpec&) {}
  /// Scenarios finish in any order; `index` is the position of this one in the input.
  virtual void finished(std::size_t /*index*/, const Result&) {}
};

}  // namespace stopdrill
